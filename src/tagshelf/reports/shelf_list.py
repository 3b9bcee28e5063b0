"""The whole catalogue in shelf order: people's full numbers, and answers for the rest."""

import re
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.folksonomy.batch import MACHINE
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats import check_table, write_table
from tagshelf.formats.writers.conversion import filed_cells
from tagshelf.reports.page import render, write_text
from tagshelf.taxonomy import LCC, Dewey, Paths, Scheme, Vocabulary
from tagshelf.taxonomy.dewey import is_mark

PAGES = (".html", ".htm")
COLUMNS = ("class", "caption", "author", "title", "decided_by", "confidence", "resource")
_SUFFIX = r",? (?:jr|sr|ii|iii|iv)\.?$"


def check(path: PathLike) -> None:
    """Refuse, before any work, a name that asks for neither a table nor a page."""
    if Path(path).suffix.lower() not in PAGES:
        try:
            check_table(path)
        except InputError as error:
            raise InputError(f"{error} For a page to print, end it in .html.") from None


def write_shelf_list(collection: Collection, answers: pl.DataFrame, path: PathLike) -> int:
    """Write a table or a printable page, as the extension asks. Returns how many rows.

    `answers` is `Classifier.predict`'s frame with a column `key`, from `collection.keys`.
    """
    check(path)
    table = shelf_list(collection, answers)
    if Path(path).suffix.lower() not in PAGES:
        return write_table(table.select(COLUMNS), path)
    page = render(
        "shelf_list.html",
        sources=[source.name for source in collection.sources],
        deciders=dict(table["decided_by"].value_counts().rows()),
        sections=groupby(table.iter_rows(named=True), lambda row: row["section"]),
        authors=table["author"].count() > 0,
        numbered=isinstance(collection.scheme, Dewey | LCC),
    )
    write_text(page, path)
    return table.height


def shelf_list(collection: Collection, answers: pl.DataFrame) -> pl.DataFrame:
    """COLUMNS and each row's `section`, a row per resource, with the unfiled last."""
    everyone = np.arange(len(collection), dtype=np.int32)
    resources = pl.DataFrame(
        [
            pl.Series("row", everyone),
            collection.keys,
            collection.ids,
            collection.text("author", everyone).str.extract(".+", 0),  # of several files, the first
            collection.titles(everyone),
        ]
    )
    given = filed_cells(collection).rename({"resource": "row", "origin": "decided_by"})
    answered = (
        answers.filter(pl.col("category") != "")
        .join(resources.select("key", "row"), "key")
        .join(given, "row", "anti")
        .select("row", "confidence", cell="category", decided_by=pl.lit(MACHINE))
    )
    filed = pl.concat([given, answered], how="diagonal_relaxed")
    filed = filed.join(_places(filed["cell"].unique(), collection.scheme), "cell")
    # Of several classes, a mark such as FIC says where the book stands, and else the fullest does.
    filed = filed.sort(
        "marked", pl.col("cell").str.len_chars(), "cell", descending=[True, True, False]
    )
    table = resources.join(filed.unique("row", keep="first"), "row", "left")
    author, title = _filing_name(pl.col("author")), _filing_title(pl.col("title"))
    # A cutter abbreviates the author, so books with one and without one are filed together.
    item = pl.coalesce(pl.col("item").replace("", None), author, title)
    table = table.sort("shelf", item, author, title, "row", nulls_last=True)
    return table.select(*COLUMNS, "section")


def _places(cells: pl.Series, scheme: Scheme) -> pl.DataFrame:
    def place(cell: str) -> tuple[object, ...]:
        if not (path := scheme.parse_answer(cell)):
            raise InputError(f"The answer {cell!r} is no category in {scheme.title}.")
        caption = cell if isinstance(scheme, Paths) else scheme.caption(path)
        section = scheme.caption(path[:1])
        if not isinstance(scheme, Paths | Vocabulary):
            section = f"{re.sub('xx$', '00', scheme.format(path[:1]))} {section}"
        marked = isinstance(scheme, Dewey) and is_mark(path)
        return cell, cell, caption, section, *scheme.shelf_key(cell), marked

    texts = dict.fromkeys(["cell", "class", "caption", "section", "shelf", "item"], pl.String)
    return pl.DataFrame(list(map(place, cells)), texts | {"marked": pl.Boolean}, orient="row")


def _filing_name(authors: pl.Expr) -> pl.Expr:
    """The first author, surname first."""
    name = _plain(authors).str.replace(r"\s*(;| & | and ).*", "").str.replace(_SUFFIX, "")
    return name.str.replace(r"^([^,]+) ([^ ,]+)$", "$2 $1").str.replace_all(",", "")


def _filing_title(title: pl.Expr) -> pl.Expr:
    return _plain(title).str.replace(r"^\W*(?:(?:the|an?) )?", "")


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()
