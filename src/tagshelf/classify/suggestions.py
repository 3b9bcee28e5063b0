"""Answers as rows for people."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tagshelf.classify.explanation import because
from tagshelf.classify.model import Answers, Model
from tagshelf.classify.precision import LEFT
from tagshelf.folksonomy.collection import Collection
from tagshelf.taxonomy import Category, Scheme

ALTERNATIVES = 3
FAINTEST = 0.01  # probability of an alternative that is still shown
NOTHING_GIVEN = "not filed: it has no tags and no text"
NOTHING_KNOWN = "not filed: none of its tags or words occurs in a filed resource"
UNSURE = "left for review: not sure enough; "


def suggestions(
    answers: Answers, model: Model, scheme: Scheme, precision: float | None
) -> pl.DataFrame:
    """`category`, `confidence`, `label`, `alternatives` and `because` for each answer."""
    assert answers.bags is not None
    steps, confidence = model.file(answers, precision)
    paths = model.categories(answers, steps)

    def column(describe: Callable[[Category], str]) -> pl.Series:
        described = {path: describe(path) if path else None for path in set(paths)}
        return pl.Series(list(map(described.get, paths)), dtype=pl.String)

    reasons, blank = because(answers, model), answers.bags.evidence.blank
    for i in np.flatnonzero(steps == LEFT).tolist():
        if answers.probabilities[i, 0]:
            reasons[i] = UNSURE + reasons[i]
        else:
            reasons[i] = NOTHING_GIVEN if blank[i] else NOTHING_KNOWN
    return pl.DataFrame(
        {
            "category": column(scheme.format),
            "confidence": pl.Series(
                np.where(steps == LEFT, np.nan, shown(confidence)), nan_to_null=True
            ),
            "label": column(scheme.caption),
            "alternatives": _alternatives(
                answers, [scheme.format(path) for path in model.classes], steps
            ),
            "because": pl.Series(reasons, dtype=pl.String),
        }
    )


def shown(confidence: np.ndarray) -> np.ndarray:
    """To three places, and never certain."""
    return np.asarray(np.minimum(confidence.round(3), 0.999))


def named(table: pl.DataFrame, collection: Collection, rows: np.ndarray) -> pl.DataFrame:
    """The suggestions for `rows` with each resource's id and title, in the documented order."""
    table = table.with_columns(collection.ids.gather(rows), collection.text("title", rows))
    table = table.select(
        "resource", "category", "confidence", "label", "title", "alternatives", "because"
    )
    if collection.ids_need_files:
        return table.with_columns(collection.detail("file", rows))
    return table


def _alternatives(answers: Answers, cells: list[str], steps: np.ndarray) -> pl.Series:
    """The next best classes; they begin with the best where that was not the answer."""
    places = np.minimum((steps == 0)[:, None] + np.arange(ALTERNATIVES), answers.classes.shape[1])
    classes = np.take_along_axis(np.pad(answers.classes, ((0, 0), (0, 1))), places, 1)
    chances = np.take_along_axis(np.pad(answers.probabilities, ((0, 0), (0, 1))), places, 1)
    names = pl.Series(cells, dtype=pl.String)
    each = [
        pl.when(pl.Series(chance >= FAINTEST)).then(
            pl.format(
                "{} ({}%)",
                pl.lit(names.gather(which)),
                pl.lit(pl.Series(np.minimum(chance * 100, 99).round().astype(int))),
            )
        )
        for which, chance in zip(classes.T, chances.T, strict=True)
    ]
    return pl.select(pl.concat_list(each).list.drop_nulls()).to_series()
