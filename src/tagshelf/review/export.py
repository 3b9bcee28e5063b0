"""Decisions as a table, or written into the user's own bookmarks or MARC records."""

import numpy as np
import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.folksonomy.batch import MACHINE, REVIEW
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats import (
    check_write_back,
    write_back,
    write_table,
    writes_back,
)
from tagshelf.formats.writers.bookmark_tags import write_tags
from tagshelf.review.jobs import Job
from tagshelf.review.store import Decision

TABLES, BOOKMARKS, MARC = (".csv", ".xlsx"), (".html",), (".mrc", ".xml")


def export(
    collection: Collection,
    standing: dict[int, Decision],
    job: Job,
    path: PathLike,
    accepted: bool = True,
) -> int:
    """Write a person's decisions, then any bulk accepts, marked as such. Returns how many."""
    given = [
        (row, cell, decision.confidence)
        for by_machine in ((False, True) if accepted else (False,))
        for row, decision in sorted(standing.items())
        if (decision.confidence is not None) == by_machine
        for cell in decision.categories
    ]
    rows, scheme = np.array([row for row, _, _ in given], int), collection.scheme
    cells = pl.Series("category", [cell for _, cell, _ in given], pl.String)
    confidences = [confidence for _, _, confidence in given]
    captions = {c: scheme.caption(found) for c in set(cells) if (found := scheme.parse(c))}
    table = pl.DataFrame(
        [
            collection.ids.gather(rows),
            cells,
            pl.Series("origin", [REVIEW if c is None else MACHINE for c in confidences], pl.String),
            pl.Series("confidence", confidences, pl.Float64),
            pl.Series("label", list(map(captions.get, cells)), pl.String),
            collection.titles(rows),
        ]
    )
    if job.source:
        table = table.rename({"category": "tag"}).drop("label")
    if writes_back(path):
        keyed = table.with_columns(key=collection.keys.gather(rows))
        if job.source:
            return write_tags(job.source, keyed, path)
        return write_back(collection, keyed, path)
    if collection.ids_need_files:
        table = table.with_columns(collection.detail("file", rows))
    return write_table(table, path)


def extensions(collection: Collection, job: Job) -> list[str]:
    """The kinds of file that suit this collection."""

    def suits(extension: str) -> bool:
        try:
            check_write_back(job.source or collection, f"tagshelf-export{extension}")
        except InputError:
            return False
        return True

    return [*TABLES, *filter(suits, BOOKMARKS if job.source else (*BOOKMARKS, *MARC))]
