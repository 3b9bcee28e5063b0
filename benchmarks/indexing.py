"""F1@5 of subjects or tags beside Annif's, and what each side costs.

    python benchmarks/indexing.py FOLDER... [--annif PATH] [--backends NAME,...] [--language CODE]
                                  [--share 1] [--tested N] [--requests 0]

A folder holds texts.csv, train.csv and test.csv. The last two have `category`, a URI of its
vocabulary.tsv, or else `tag`. Both programs learn from the same documents and suggest five labels
for each test document. Annif's best backend is picked on those, which favours it. It needs its
omikuji extra and NLTK's punkt_tab. `--share 0` goes by the vocabulary's labels alone.
"""

import argparse
import asyncio
import tempfile
from contextlib import ExitStack
from pathlib import Path

import annif_side
import numpy as np
import polars as pl
import scores
from folders import load, table
from http_api import one_by_one
from measuring import measure, megabytes, tagshelf
from servers import running

from tagshelf.index.subjects import TagScheme


def documents(folder, part):
    """`resource`, its texts and a list `labels`, in a fixed random order."""
    labels = table(folder, part).group_by("resource").agg(labels=pl.nth(1))
    found = table(folder, "texts").join(labels, "resource")
    return found.sort("resource").sample(fraction=1, shuffle=True, seed=0)


def show(side, f1, cost, remark):
    print(f"  {side:20} F1@5 {f1:.3f} {cost}   {remark}", flush=True)


def ours(train, test, vocabulary, work):
    """Returns the F1@5 and the cost, and leaves the model in `work`."""
    job, column = ("index", "category") if vocabulary else ("tag", "tag")
    old, labels, new, out = (work / f"{name}.csv" for name in ("old", "labels", "new", "out"))
    train.drop("labels").write_csv(old)
    train.select("resource", pl.col("labels").alias(column)).explode(column).write_csv(labels)
    test.drop("labels").write_csv(new)
    model, scheme = work / "bench.model", ["--scheme", vocabulary] if vocabulary else []
    five = "--limit", scores.TOP, "--threshold", "0", "-o", out
    if train.is_empty():
        cost, size = measure(tagshelf(job, new, *scheme, *five)), ""
    else:
        learning = tagshelf("train", old, labels, "--job", job, *scheme, "-o", model)
        cost = measure(learning, tagshelf(job, new, "--model", model, *five))
        size = f"a model of {megabytes(model):.0f} MB, "
    rows = load(out).drop_nulls(column).with_columns(pl.col("confidence").cast(float))
    found = dict(rows.group_by("resource").agg(column).rows())
    f1 = scores.f1_at_5(
        [found.get(name, []) for name in test["resource"]], test["labels"].to_list()
    )
    right = pl.col(column).is_in(pl.col("labels"))
    error = scores.calibration_error(rows.join(test, "resource", maintain_order="left"), right)
    show("tagshelf", f1, cost, f"{size}calibration error {error:.3f}")
    return f1, cost


def for_annif(documents, uris):
    # Annif would take a whole address for one word.
    documents = documents.with_columns(pl.col("^url$").str.replace_all(r"^\w+://|[\W_]+", " "))
    text = pl.concat_str(pl.exclude("resource", "labels"), separator=" ", ignore_nulls=True)
    named = pl.col("labels").list.eval(pl.element().replace(uris)) if uris else "labels"
    return documents.select(text=text, uris=named).with_columns(uri=pl.col("uris").list.first())


def theirs(annif, projects, train, test, vocabulary, our_cost):
    """The best F1@5, and its project."""
    loading, found = annif.set_up(vocabulary, projects), []
    training = annif.train(projects, annif_side.write_corpus(train, annif.work / "train.tsv"))
    corpus = annif_side.write_corpus(test, annif.work / "test.tsv")
    for project in projects:
        cost, suggested = annif.suggest(project, corpus, scores.TOP)
        cost = sum(map(training.get, annif_side.parts(project)), loading + cost)
        f1, size = scores.f1_at_5(suggested, test["uris"].to_list()), annif.megabytes(project)
        remark = f"a model of {size:.0f} MB, tagshelf's speed is {our_cost.lead_over(cost)}"
        show(f"Annif {project}", f1, cost, remark)
        found.append((f1, project))
    return max(found)


def compare(folder, options, work):
    """Returns tagshelf's F1@5 as a multiple of Annif's best, if Annif ran."""
    train, test = (documents(folder, part) for part in ("train", "test"))
    train, test = train.head(round(options.share * train.height)), test[: options.tested]
    print(f"{folder.name}: {train.height:,} documents to learn from, and {test.height:,} to score")
    vocabulary = next(folder.resolve().glob("vocabulary.tsv"), None)
    f1, cost = ours(train, test, vocabulary, work)
    if train.is_empty():
        return None
    tags = [] if vocabulary else pl.concat([train, test])["labels"].explode()
    uris = annif_side.uris(tags, TagScheme)
    train, test = (for_annif(part, uris) for part in (train, test))
    best, project, commands = None, "bench", {}
    if options.annif:
        language = options.language or ("fi" if folder.name.endswith("-fi") else "en")
        annif = annif_side.Annif(options.annif, work, language)
        vocabulary = vocabulary or annif_side.write_vocabulary(uris, work / "tags.tsv")
        best, project = theirs(annif, options.backends, train, test, vocabulary, cost)
        commands["Annif"] = [options.annif, "run"]
    if options.requests:
        commands = {"tagshelf": tagshelf("serve", f"{project}=bench.model"), **commands}
        with ExitStack() as stack:
            servers = {name: stack.enter_context(running(c, work)) for name, c in commands.items()}
            asyncio.run(one_by_one(servers, test.head(options.requests), project))
    return f1 / best if best else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    annif_side.add_options(parser, "parabel,bonsai,parabel-mllm,bonsai-mllm,ensemble")
    parser.add_argument(
        "--language", choices=annif_side.SNOWBALL, help="Annif's: en, or fi for a folder NAME-fi"
    )
    parser.add_argument("--share", type=float, default=1, help="of the training documents to use")
    parser.add_argument("--tested", type=int, metavar="N", help="use only so many test documents")
    parser.add_argument("--requests", type=int, default=0, help="also time so many over HTTP")
    options, ratios = parser.parse_args(), []
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as work:
            if ratio := compare(folder, options, Path(work)):
                ratios.append(ratio)
    if ratios:
        print(f"F1@5 against Annif's best, in the median: {np.median(ratios) - 1:+.1%}")


if __name__ == "__main__":
    main()
