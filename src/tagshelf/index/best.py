"""An indexer's best subject for each resource, in the columns of `tagshelf classify`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from tagshelf.core.threads import parallel_map
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.index.indexer import Indexer, SubjectSuggestion
from tagshelf.index.subjects import evidence_of
from tagshelf.index.training import batches
from tagshelf.learning.answers import shown
from tagshelf.taxonomy import Scheme

ALTERNATIVES = 3
_COLUMNS = pl.Schema(
    {
        "category": pl.String(),
        "confidence": pl.Float64(),
        "label": pl.String(),
        "alternatives": pl.List(pl.String),
        "because": pl.String(),
        "status": pl.String(),
    }
)


def best_subjects(indexer: Indexer, evidence: Evidence, precision: float | None) -> pl.DataFrame:
    """A row for each resource. One whose best would not keep the `precision` has no category."""
    least = indexer.cutoff(precision=precision).threshold or 0
    each = zip(indexer.suggest(evidence, ALTERNATIVES + 1), evidence.blank, strict=True)
    rows = [best_subject(found, blank, indexer.scheme, least) for found, blank in each]
    return pl.DataFrame(rows, _COLUMNS)


def best_subject(
    found: list[SubjectSuggestion], blank: bool, scheme: Scheme, least: float
) -> dict[str, Any]:
    """The row for one resource's suggestions. Its best needs a probability of `least`."""
    named = [f"{scheme.caption(s.category)} ({min(s.probability, 0.99):.0%})" for s in found]
    row: list[Any]
    if not found:
        why = "it has no tags and no text" if blank else "none of its tags or words is known"
        row = [None, None, None, [], f"not filed: {why}", "blank" if blank else "unknown"]
    elif found[0].probability < least:
        why = f"left for review: not sure enough; {found[0].because}"
        row = [None, None, None, named[:ALTERNATIVES], why, "unsure"]
    else:
        path, chance, why = found[0]
        sure = float(shown(np.array(chance)))
        row = [scheme.format(path), sure, scheme.caption(path), named[1:], why, "filed"]
    return dict(zip(_COLUMNS, row, strict=True))


def stream_best(
    indexer: Indexer, collection: Collection, rows: np.ndarray, precision: float | None
) -> Iterator[tuple[np.ndarray, pl.DataFrame]]:
    """`best_subjects` a batch at a time, with its resources' numbers."""

    def find(some: np.ndarray) -> tuple[np.ndarray, pl.DataFrame]:
        return some, best_subjects(indexer, evidence_of(collection, some, indexer.tags), precision)

    return parallel_map(find, batches(rows))
