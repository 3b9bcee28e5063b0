"""Answers as rows for people."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from tagshelf.classify.model import Model
from tagshelf.classify.precision import LEFT
from tagshelf.folksonomy.collection import Collection
from tagshelf.learning.answers import Answers, shown
from tagshelf.taxonomy import Category, Scheme, Vocabulary

COLUMNS = ("resource", "category", "confidence", "label", "title", "alternatives", "because")
DETAILS = ("status", "captioned_alternatives")  # for summaries and reports
ALTERNATIVES = 3
FAINTEST = 0.01  # probability of an alternative that is still shown
# What became of a resource. A `stranger` is unlike the filed ones, whether or not it is filed.
STATUSES = FILED, STRANGER, UNSURE, UNKNOWN, BLANK = (
    "filed",
    "stranger",
    "unsure",
    "unknown",
    "blank",
)
_PERCENTS = pl.Series([*(f" ({percent}%)" for percent in range(100)), None])
_BECAUSE = {
    FILED: "{}",
    STRANGER: "unlike the filed resources; {}",
    UNSURE: "left for review: not sure enough; {}",
    UNKNOWN: "not filed: none of its tags or words points to a category",
    BLANK: "not filed: it has no tags and no text",
}


def answer_table(
    answers: Answers,
    model: Model,
    scheme: Scheme,
    precision: float | None,
    least: float = 0,
    details: bool = False,
) -> pl.DataFrame:
    """`category`, `confidence`, `label`, `alternatives` and `because` for each answer.

    One whose confidence is under `least` is left for review. `details` adds DETAILS.
    """
    steps, confidence = model.decide(answers, precision)
    steps[confidence < least] = LEFT
    placed = list(zip(model.categories(answers, steps), (steps > 0).tolist(), strict=True))

    def column(describe: Callable[[Category, bool], str]) -> pl.Series:
        described = {place: describe(*place) for place in set(placed) if place[0]}
        return pl.Series(list(map(described.get, placed)), dtype=pl.String)

    def cell(path: Category, backed_off: bool) -> str:
        return scheme.somewhere_in(path) if backed_off else scheme.format(path)

    readable = scheme.caption if isinstance(scheme, Vocabulary) else scheme.format  # no bare URIs
    cases = ~answers.known & answers.blank, ~answers.known, answers.strangers, steps == LEFT
    status = np.select(cases, (BLANK, UNKNOWN, STRANGER, UNSURE), FILED).tolist()
    because = map(str.format, map(_BECAUSE.__getitem__, status), answers.reasons)
    table = pl.DataFrame(
        {
            "category": column(cell),
            "confidence": pl.Series(
                np.where(steps == LEFT, np.nan, shown(confidence)), nan_to_null=True
            ),
            "label": column(lambda path, _: scheme.caption(path)),
            "alternatives": _alternatives(answers, model, readable, steps),
            "because": pl.Series(list(because), dtype=pl.String),
        }
    )
    if not details:
        return table
    captioned = _alternatives(answers, model, partial(_captioned, scheme), steps)
    return table.with_columns(
        status=pl.Series(status, dtype=pl.String), captioned_alternatives=captioned
    )


def _captioned(scheme: Scheme, path: Category) -> str:
    """Such as "82x English literature". A folder's path says it all."""
    cell, caption = scheme.format(path), scheme.caption(path)
    if isinstance(scheme, Vocabulary):
        return caption
    return cell if cell.endswith(caption) else f"{cell} {caption}"


def named(table: pl.DataFrame, collection: Collection, rows: np.ndarray) -> pl.DataFrame:
    """The table with each resource's id and title, in the documented order, and then the rest."""
    table = table.with_columns(collection.ids.gather(rows), collection.titles(rows))
    files = [collection.detail("file", rows)] if collection.ids_need_files else []
    return table.select(*COLUMNS, *files, pl.exclude(COLUMNS))


def _alternatives(
    answers: Answers, model: Model, name: Callable[[Category], str], steps: np.ndarray
) -> pl.Series:
    """The next best classes; they begin with the best where that was not the answer."""
    places = np.minimum((steps == 0)[:, None] + np.arange(ALTERNATIVES), answers.classes.shape[1])
    classes = np.take_along_axis(np.pad(answers.classes, ((0, 0), (0, 1))), places, 1)
    chances = np.take_along_axis(np.pad(answers.probabilities, ((0, 0), (0, 1))), places, 1)
    met, which = np.unique(classes.ravel(), return_inverse=True)
    names = pl.Series([name(model.classes[c]) for c in met.tolist()], dtype=pl.String)
    percents = np.where(chances >= FAINTEST, np.minimum(chances * 100, 99).round(), 100)
    cells = names.gather(which) + _PERCENTS.gather(percents.ravel().astype(int))  # null if faint
    return cells.reshape((len(steps), ALTERNATIVES)).arr.to_list().list.drop_nulls()
