"""Simulate a cataloguer who starts with nothing filed and always gives the true category.

    python benchmarks/review_queue.py FOLDER... [--runs 3] [--plots DIR]

A folder holds files that tagshelf reads, with a `fold` column. Run n hides fold n as the test set.
The rest is labelled in the queue's order, or in random order, with a retraining every 50 labels.
It also checks how many of the answers that a bulk accept would then take are right:
after its spot check, and by `Classifier.predict(precision=...)`, which makes none.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import tagshelf
from tagshelf.folksonomy.batch import REVIEW
from tagshelf.reports.plots import Axis, Line, lines
from tagshelf.review.bulk import Offer
from tagshelf.review.forecast import Forecast, SpotCheck, checks_for
from tagshelf.review.jobs import Job
from tagshelf.review.lesson import Lesson
from tagshelf.review.likeness import Likeness

STEP, SIZES = 50, (100, 200, 300, 500, 700, 1000)
PRECISIONS, ACCEPT_AT = (0.8, 0.9, 0.95), (100, 300, 1000)
MOST_TESTED, MOST_PREDICTED, DRAWS = 5_000, 10_000, 20


def reviewed(truth, rows):
    """The collection as the page leaves it once these resources are decided."""
    known = truth.only_filed(rows)
    return replace(known, categories=known.categories.with_columns(origin=pl.lit(REVIEW)))


def simulate(truth, likeness, run):
    """Yields the order, the number of labels, the classifier, what it knew, and the test set."""
    random = np.random.default_rng(run)
    fold = truth.detail("fold", truth.filed)
    hidden = (fold == fold.unique().sort()[run]).to_numpy()
    test = np.sort(random.permutation(truth.filed[hidden])[:MOST_TESTED])
    pool, labelled = truth.filed[~hidden], np.zeros(0, int)
    for size in range(0, SIZES[-1] + 1, STEP):
        waiting = np.setdiff1d(pool, labelled)
        lesson = Lesson.of(reviewed(truth, labelled), waiting, likeness, Job(seed=run))
        if size in SIZES:
            yield "queue", size, lesson.classifier, lesson.collection, test
        labelled = np.append(labelled, lesson.queue[:STEP])
    shuffled = random.permutation(pool)
    for size in SIZES:
        known = truth.only_filed(shuffled[:size])
        yield "random", size, tagshelf.Classifier(seed=run).fit(known, workers=1), known, test


def accepts(classifier, known, truth):
    """Yields the rule, the precision, how many are accepted, how many rightly, and of how many."""
    true = defaultdict(list)
    for row, path, _ in truth.categories.rows():
        true[row].append(tuple(path))
    forecast, waiting = Forecast.of(classifier, known), np.ones(len(known), bool)
    classes = list(classifier.summary.categories)
    answers = zip(forecast.rows.tolist(), forecast.classes.tolist(), strict=True)
    hit = np.array([classes[c] in true[row] for row, c in answers])
    pile = np.sort(np.random.default_rng(0).permutation(known.unfiled)[:MOST_PREDICTED])
    for precision in PRECISIONS:
        cells = classifier.predict(known, pile, precision)["category"]
        # An answer that backs off to a broader class is right if the true one lies under it.
        right = [
            any(path[: len(answer)] == answer for path in true[row])
            for row, cell in zip(pile.tolist(), cells, strict=True)
            if cell and (answer := truth.scheme.parse_answer(cell))
        ]
        yield "predict", precision, len(right), sum(right), len(pile)
        pays = Offer(forecast, forecast.sure(precision, waiting), checks_for(precision)).pays
        for draw in range(DRAWS):
            check = SpotCheck(forecast, precision, waiting, np.random.default_rng(draw))
            places = check.vouched(precision, true) if pays else np.zeros(0, int)
            places = places[~np.isin(forecast.rows[places], check.rows)]
            yield "spot check", precision, len(places), int(hit[places].sum()), len(hit)


def plot(name, curves):
    series = [
        Line(
            label, *curves.filter(order=order).select("labels", "accuracy", "sd"), order == "random"
        )
        for order, label in (("queue", "The queue's order"), ("random", "Random order"))
    ]
    return lines(name, series, Axis("Labels given"), Axis(f"Accuracy on {name}", percent=True)).svg


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--plots", type=Path)
    arguments = parser.parse_args()
    pl.Config(tbl_rows=-1, float_precision=3)
    for folder in arguments.folders:
        truth = tagshelf.read(*sorted(folder.iterdir()))
        likeness, scores, bulk = Likeness(truth), [], []
        for run in range(arguments.runs):
            for order, size, classifier, known, test in simulate(truth, likeness, run):
                scores.append((order, size, classifier.evaluate(truth.only_filed(test)).accuracy))
                if order == "queue" and size in ACCEPT_AT:
                    bulk += accepts(classifier, known, truth)
        curves = (
            pl.DataFrame(scores, ["order", "labels", "accuracy"], orient="row")
            .group_by("order", "labels", maintain_order=True)
            .agg(pl.mean("accuracy"), sd=pl.std("accuracy").fill_null(0))
        )
        short = pl.col("right") < pl.col("asked") * pl.col("accepted")
        promises = (
            pl.DataFrame(bulk, ["rule", "asked", "accepted", "right", "of"], orient="row")
            .group_by("rule", "asked", maintain_order=True)
            .agg(
                coverage=pl.sum("accepted") / pl.sum("of"),
                kept=pl.sum("right") / pl.sum("accepted"),
                offered=(pl.col("accepted") > 0).mean(),
                fell_short=short.mean(),
            )
        )
        print(folder.name, curves, promises, sep="\n", flush=True)
        if arguments.plots:
            target = arguments.plots / f"review-{folder.name}.svg"
            target.write_text(plot(folder.name, curves), "utf-8")


if __name__ == "__main__":
    main()
