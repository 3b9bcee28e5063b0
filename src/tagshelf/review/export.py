"""Decisions as a table, or written into the user's own bookmarks or MARC records."""

import numpy as np
import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.folksonomy.batch import MACHINE, REVIEW
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats import check_write_back, write_back, write_table, writes_back
from tagshelf.formats.decisions import ACCEPTED, FILED
from tagshelf.review.store import Decision

ORIGINS = {FILED: REVIEW, ACCEPTED: MACHINE}
TABLES, OWN_FILES = (".csv", ".xlsx"), (".html", ".mrc", ".xml")


def export(
    collection: Collection, standing: dict[int, Decision], path: PathLike, accepted: bool = True
) -> int:
    """Write a person's decisions, then any bulk accepts, marked as such. Returns how many."""
    verdicts = (FILED, ACCEPTED) if accepted else (FILED,)
    given = [
        (row, decision)
        for verdict in verdicts
        for row, decision in sorted(standing.items())
        if decision.verdict == verdict
    ]
    rows, scheme = np.array([row for row, _ in given], int), collection.scheme
    cells = pl.Series("category", [d.category for _, d in given], pl.String)
    captions = {c: scheme.caption(found) for c in set(cells) if (found := scheme.parse(c))}
    table = pl.DataFrame(
        [
            collection.ids.gather(rows),
            cells,
            pl.Series("origin", [ORIGINS[d.verdict] for _, d in given], pl.String),
            pl.Series("confidence", [d.confidence for _, d in given], pl.Float64),
            pl.Series("label", list(map(captions.get, cells)), pl.String),
            collection.text("title", rows),
        ]
    )
    if writes_back(path):
        return write_back(collection, table.with_columns(key=collection.keys.gather(rows)), path)
    if collection.ids_need_files:
        table = table.with_columns(collection.detail("file", rows))
    return write_table(table, path)


def extensions(collection: Collection) -> list[str]:
    """The kinds of file that suit this collection."""

    def suits(extension: str) -> bool:
        try:
            check_write_back(collection, f"tagshelf-export{extension}")
        except InputError:
            return False
        return True

    return [*TABLES, *filter(suits, OWN_FILES)]
