"""Filing accuracy with default settings, beside Annif's, and what each side costs.

    python benchmarks/accuracy.py FOLDER|LABELS... [--annif PATH] [--backends NAME,...]
                                  [--promises] [--folds N]

Each labels*.csv of a folder is a task. For each fold, `tagshelf classify` gets all tags and texts
and the other folds' categories. Annif gets a resource's tags, each 1 + log2(count) times, and then
its texts. Its best backend is picked on the test folds, which favours it. A cost is that of
learning and answering, summed over the folds. Annif answers only for the tested resources, and
tagshelf for all that are unfiled.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import annif_side
import numpy as np
import polars as pl
import scores
from filing import classify
from folders import evidence, find, label_files, load, table, tag_counts
from measuring import Cost

LARGE = 15_000  # labels, beyond which one fold is test enough


def splits(labels, count):
    """Yields what is known and what is tested."""
    count = count or (1 if labels.height > LARGE else None)
    for fold in labels["fold"].unique().sort()[:count]:
        yield labels.filter(pl.col("fold") != fold).drop("fold"), labels.filter(fold=fold)


def ours(folder, folds, *options, tags_hidden=False):
    costs, rows = [], []
    for known, tested in folds:
        data = evidence(folder)
        if tags_hidden:
            data[0] = table(folder, "tags").join(tested, "resource", "anti", maintain_order="left")
        cost, answers = classify([*data, known], tested, *options)
        costs.append(cost)
        rows.append(answers)
    return sum(costs, Cost()), pl.concat(rows)


def documents(folder):
    pieces = []
    if find(folder, "tags"):
        counted = tag_counts(folder)
        times = 1 + pl.col("count").clip(1).log(2).round().cast(int)
        pieces.append(
            counted.select("resource", text=pl.col("tag").repeat_by(times).list.join(" "))
        )
    if find(folder, "texts"):
        text = pl.concat_str(pl.exclude("resource"), separator=" ", ignore_nulls=True)
        pieces.append(table(folder, "texts").select("resource", text=text))
    return pl.concat(pieces).group_by("resource").agg(pl.col("text").str.join(" "))


def theirs(command, projects, folder, folds):
    """Each project's cost and answers."""
    texts, costs, rows = documents(folder), defaultdict(Cost), defaultdict(list)
    uris = annif_side.uris(cell for part in folds[0] for cell in part["category"])
    cells = {uri: cell for cell, uri in uris.items()}

    def corpus(labels, path):
        found = labels.join(texts, "resource", "left", maintain_order="left")
        found = found.with_columns(uris=pl.concat_list(pl.col("category").replace(uris)))
        return annif_side.write_corpus(found, path)

    for known, tested in folds:
        with tempfile.TemporaryDirectory() as scratch:
            annif = annif_side.Annif(command, work := Path(scratch))
            loading = annif.set_up(annif_side.write_vocabulary(uris, work / "all.tsv"), projects)
            training = annif.train(projects, corpus(known, work / "train.tsv"))
            test = corpus(tested, work / "test.tsv")
            for project in projects:
                cost, found = annif.suggest(project, test, limit=1)
                costs[project] += sum(map(training.get, annif_side.parts(project)), loading + cost)
                answers = pl.Series([cells[hits[0]] if hits else "" for hits in found])
                rows[project].append(tested.select(truth="category", category=answers))
    return {project: (costs[project], pl.concat(rows[project])) for project in projects}


def show(side, cost, rows, remark):
    figures = f"accuracy {scores.accuracy(rows):.3f}, macro-F1 {scores.macro_f1(rows):.3f}"
    print(f"  {side:18} {figures} {cost}   {remark}", flush=True)


def compare(name, path, options):
    """Returns the share of the best backend's errors that tagshelf avoids, if Annif ran."""
    labels, folder = load(path), path.parent
    folds = list(splits(labels, options.folds))
    classes = labels["category"].n_unique()
    print(f"{name}: {labels.height:,} filed in {classes} classes; folds tested: {len(folds)}")
    given = ["--encoder", options.encoder] if options.encoder else []
    cost, rows = ours(folder, folds, *given)
    show("tagshelf", cost, rows, f"calibration error {scores.calibration_error(rows):.3f}")
    if options.promises:
        _, sure = ours(folder, folds, *given, "--precision", "0.9")
        print(f"  --precision 0.9: {scores.kept(sure)}", flush=True)
    if options.promises and len(evidence(folder)) == 2:
        _, bare = ours(folder, folds, *given, tags_hidden=True)
        print(f"  tags hidden: calibration error {scores.calibration_error(bare):.3f}", flush=True)
    if not options.annif:
        return None
    peers = theirs(options.annif, options.backends, folder, folds)
    for project, (spent, answers) in peers.items():
        show(f"Annif {project}", spent, answers, f"tagshelf's speed is {cost.lead_over(spent)}")
    best = max(scores.accuracy(answers) for _, answers in peers.values())
    return (scores.accuracy(rows) - best) / (1 - best) if best < 1 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path, metavar="FOLDER|LABELS")
    annif_side.add_options(parser, "svc,svc-pairs,svc-common-pairs")
    parser.add_argument("--promises", action="store_true", help="also --precision, and no tags")
    parser.add_argument("--folds", type=int, help="to test on: all, or one of a large set")
    parser.add_argument("--encoder", metavar="NAME|none")
    options = parser.parse_args()
    tasks = []
    for given in options.sets:
        found = label_files(given if given.is_dir() else given.parent).items()
        own = [(name, path) for name, path in found if given in (path, path.parent)]
        tasks += own or parser.error(f"{given} is no labels.csv, and holds none")
    cuts = [cut for task in tasks if (cut := compare(*task, options)) is not None]
    if cuts:
        print(f"Fewer errors than Annif's best, on average: {np.mean(cuts):.1%}")


if __name__ == "__main__":
    main()
