"""Simulate a cataloguer who starts with nothing filed and always gives the true category.

    python benchmarks/review_queue.py FOLDER... [--runs 3] [--plots docs/images]

A folder holds files that tagshelf reads, with a `fold` column. Run n hides fold n as the test set.
The rest is labelled in the queue's order, or in random order, with a retraining every 50 labels.
It also checks how many of the answers that a bulk accept would then take are right:
after its spot check, and if it went by the held-out labels alone.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import tagshelf
from tagshelf.folksonomy.batch import REVIEW
from tagshelf.reports.plots import Axis, Line, lines
from tagshelf.review.forecast import Forecast, SpotCheck
from tagshelf.review.lesson import Lesson
from tagshelf.review.likeness import Likeness

STEP, SIZES = 50, (100, 200, 300, 500, 700, 1000)
PRECISIONS, ACCEPT_AT = (0.8, 0.9, 0.95), (100, 300, 1000)
MOST_TESTED, DRAWS = 5_000, 20


def simulate(truth, likeness, run):
    """Yields the order, the number of labels, the classifier, what it knew, and the test set."""
    random = np.random.default_rng(run)
    fold = truth.detail("fold", truth.filed)
    hidden = (fold == fold.unique().sort()[run]).to_numpy()
    test = np.sort(random.permutation(truth.filed[hidden])[:MOST_TESTED])
    pool, labelled = truth.filed[~hidden], np.zeros(0, int)
    for size in range(0, SIZES[-1] + 1, STEP):
        waiting = np.setdiff1d(pool, labelled)
        lesson = Lesson.of(truth.only_filed(labelled), waiting, likeness, run)
        if size in SIZES:
            yield "queue", size, lesson.classifier, lesson.collection, test
        labelled = np.append(labelled, lesson.queue[:STEP])
    shuffled = random.permutation(pool)
    for size in SIZES:
        known = truth.only_filed(shuffled[:size])
        yield "random", size, tagshelf.Classifier(seed=run).fit(known, workers=1), known, test


def accepts(classifier, known, truth):
    """Yields the rule, the precision, and how many of the unfiled are accepted, and rightly."""
    true = {row: tuple(path) for row, path, _ in truth.categories.rows()}
    right = {(row, truth.scheme.format(tuple(path))) for row, path, _ in truth.categories.rows()}
    reviewed = replace(known, categories=known.categories.with_columns(origin=pl.lit(REVIEW)))
    forecast, waiting = Forecast.of(classifier, reviewed), np.ones(len(known), bool)
    answers = list(zip(forecast.rows.tolist(), forecast.cells(slice(None)), strict=True))
    hit = np.array([answer in right for answer in answers])
    # Where several categories are true, the cataloguer takes the suggested one.
    given = true | {row: truth.scheme.parse(cell) for row, cell in right.intersection(answers)}
    for precision in PRECISIONS:
        places = replace(forecast, needs_check=False).sure(precision, waiting)
        yield "held-out", precision, len(places), int(hit[places].sum())
        for draw in range(DRAWS):
            check = SpotCheck(forecast, precision, waiting, np.random.default_rng(draw))
            places = check.vouched(precision, given)
            places = places[~np.isin(forecast.rows[places], check.rows)]
            yield "spot check", precision, len(places), int(hit[places].sum())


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
            pl.DataFrame(bulk, ["rule", "asked", "accepted", "right"], orient="row")
            .group_by("rule", "asked", maintain_order=True)
            .agg(
                pl.mean("accepted"),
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
