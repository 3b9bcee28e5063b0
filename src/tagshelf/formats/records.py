"""From rows whose columns are named for their roles to the one input model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from tagshelf.folksonomy.batch import INBOX, MACHINE, REVIEW, TEXT_SOURCES, Batch
from tagshelf.formats.dates import Dates
from tagshelf.formats.folders import Inboxes
from tagshelf.formats.headings import Headings
from tagshelf.formats.identity import ROUNDED, Identities
from tagshelf.formats.source import File
from tagshelf.taxonomy import Category, join_path

TEXTS = pl.List(pl.String)
FILINGS = ("category", "ddc", "lcc", "machine")  # the last holds categories that no person gave
_SCHEMES = ("ddc", "lcc")
_LISTS = ("tags", *FILINGS)
_WORDING = ("title", "text", "description")  # the first that it has tells a record from others
_PLACEHOLDER = r"^(?:\W+|0+|9{10,}|#?n/?a|none|null|unknown|no isbn)$"  # typed for a missing key
_CHUNK, _FEW = 20_000, 50  # records

Record = dict[str, Any]  # role to value; or {"skip": why}


@dataclass
class Reading:
    """What the readers of one call share."""

    files: list[File]
    columns: Mapping[str, str]  # the user's, role to name
    format: str | None = None  # the user's
    inboxes: Inboxes = field(default_factory=Inboxes)
    headings: Headings | None = None  # where MARC is read under a vocabulary
    identities: Identities = field(default_factory=Identities)
    seen_columns: dict[str, None] = field(default_factory=dict)
    keyed: list[pl.DataFrame] = field(default_factory=list)  # key, id and title of each record


def from_records(
    records: Iterable[Record], file: File, reading: Reading, personal: bool = True
) -> Iterator[Batch]:
    """An export's batches. `tags` and the categories are lists, and the other roles text."""
    batches, stream, done = Batches(file, reading, personal), iter(records), 0
    while (rows := _frame(islice(stream, _CHUNK))).height:
        rows = rows.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
        yield batches(rows.with_row_index("record", done + 1))
        done += rows.height


def _frame(records: Iterator[Record]) -> pl.DataFrame:
    """Lists are laid end to end, as polars would make a series of each. Records are let go a few
    at a time, or the garbage collector would keep going over them."""
    cells: dict[str, list[Any]] = {}  # by role; of a list, its length
    items: dict[str, list[str]] = defaultdict(list)
    height = 0
    while few := list(islice(records, _FEW)):
        for role in dict.fromkeys(chain(cells, *few)):
            values = [record.get(role) for record in few]
            if role in _LISTS:
                items[role] += chain.from_iterable(filter(None, values))
                values = [None if value is None else len(value) for value in values]
            if role not in cells:
                cells[role] = [None] * height
            cells[role] += values
        height += len(few)
    return pl.DataFrame(
        _lists(items[role], values).alias(role)
        if role in _LISTS
        else pl.Series(role, values, pl.String)
        for role, values in cells.items()
    )


def _lists(items: list[str], lengths: list[int | None]) -> pl.Series:
    length = pl.col("length")
    rows = pl.Series("length", lengths, pl.Int64).to_frame().with_row_index()
    owners = np.arange(len(lengths), dtype=np.uint32).repeat(rows["length"].fill_null(0))
    cells = pl.DataFrame({"index": owners, "items": pl.Series(items, dtype=pl.String)})
    rows = rows.join(cells.group_by("index").agg("items"), "index", "left", maintain_order="left")
    return rows.select(pl.when(length == 0).then([]).otherwise("items").cast(TEXTS)).to_series()


def page(url: str, **roles: Any) -> Record:
    """A bookmark's record. A browser also keeps saved searches and scripts as bookmarks."""
    if not (url := url.strip()) or url.lower().startswith(("place:", "javascript:", "data:")):
        return {"skip": "not a page" if url else "no address"}
    return roles | {"url": url, "title": None if roles["title"] == url else roles["title"]}


def empty_folders(folders: Iterable[Category], used: Iterable[Category], reading: Reading) -> Batch:
    """The folders that hold neither links nor other folders, and are no inboxes."""
    folders = set(folders)
    empty = folders - {path[:-1] for path in folders} - {(), *used}
    cells = sorted(map(join_path, empty))
    return Batch(empty_folders=[cell for cell in cells if reading.inboxes.category(cell) == cell])


class Batches:
    """Makes the batches of one file.

    Rows may have `resource` (an exact name), `id` (the source's own), `isbn`, `doi`, `url`, `key`,
    `record`, `skip` (a reason), `user`, `tag` or `tags`, `count`, `time`, `fold`, `confidence`,
    `origin`, `scheme`, the `FILINGS` and the text sources.
    """

    def __init__(self, file: File, reading: Reading, personal: bool = False) -> None:
        self.file, self.identities, self.personal = file, reading.identities, personal
        self.dates, self.keyed = Dates(), reading.keyed
        self.inboxes = reading.inboxes

    def __call__(self, rows: pl.DataFrame, folders: bool = False) -> Batch:
        """`folders` says that the categories are folders, as they are in a personal export."""
        batch = Batch(personal=self.personal)
        if "skip" in rows:
            batch.skipped = Counter(dict(rows["skip"].drop_nulls().value_counts().rows()))
            rows = rows.filter(pl.col("skip").is_null())
        batch.records = rows.height
        if rows.is_empty():
            return batch
        if "time" in rows and not rows["time"].dtype.is_temporal():
            rows = rows.with_columns(time=self._times(rows["time"]))
        if "confidence" in rows or "origin" in rows:
            rows = self._origins(rows)
        rows = self._named(rows) if "resource" in rows else self._keyed(rows)
        if self.personal and "user" not in rows:
            rows = rows.with_columns(user=pl.lit(self.file.user))
        batch.assignments = _assignments(rows)
        if "tag" in rows or ("user" in rows and not self.personal):  # a row is not a resource
            rows = rows.drop("tag", "tags", "user", "time", "count", "record", strict=False)
            if rows.width == 1:
                return batch
            rows = rows.unique()
        batch.resources = rows.rename({"time": "date"}, strict=False)
        batch.categories = _categories(rows)
        folders = "url" in rows and (folders or self.personal)
        if batch.categories is not None and (folders or self.inboxes.named):
            batch.categories = self._with_inboxes(batch.categories)
        if sources := [source for source in TEXT_SOURCES if source in rows]:
            texts = (rows.select("resource", source=pl.lit(name), text=name) for name in sources)
            batch.texts = pl.concat(texts).drop_nulls()
        return batch

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.drop("record", strict=False)
        if "key" in rows:
            return rows.with_columns(id="resource", resource=pl.coalesce("key", "resource"))
        if keyed := [name for name in ("isbn", "doi", "url") if name in rows]:
            pairs = rows.select("resource", *keyed).unique()
            keys = self.identities.keys(pairs, self.file.name)
            self.identities.link(pairs["resource"], keys, self.file.name)
            return rows.with_columns(id="resource")
        return rows

    def _keyed(self, rows: pl.DataFrame) -> pl.DataFrame:
        keys = self.identities.keys(rows, self.file.name)
        given = pl.coalesce(
            *(n for n in ("url", "doi", "isbn") if n in rows), pl.lit(None, pl.String)
        )
        given = pl.when(~given.str.contains(f"{ROUNDED}|{_PLACEHOLDER}")).then(given)
        if not self.personal and "id" not in rows:  # such as an ASIN among ISBNs
            if "title" in rows and not {"tag", "user"} & set(rows.columns):
                # What is no address or ISBN, and stands beside several titles, names none of them.
                names_one = pl.col("title").drop_nulls().n_unique().over(given) <= 1
                given = pl.when(pl.lit(keys).is_not_null() | names_one).then(given)
            keys = keys.fill_null(rows.with_columns(given=given)["given"])
        place = f"{PurePath(self.file.name).name}#" + pl.col("record").cast(pl.String)
        own, title = (_column(rows, *names) for names in (("id", "url"), _WORDING))
        if "id" in rows:
            self.identities.numbered.add(self.file.name)
            # Different works that give one address, such as their publisher's, are not one page.
            works = pl.DataFrame({"key": keys, "own": rows["id"].fill_null(title), "title": title})
            key, several = pl.col("key"), pl.col("own", "title").n_unique().over("key") > 1
            shared = key.str.starts_with("url:") & pl.all_horizontal(several)
            keys = works.select(pl.when(~shared).then(key)).to_series()
        if len(keyless := keys.is_null().arg_true()):
            made = self.identities.own_keys(self.file.format, own[keyless], title[keyless])
            keys = keys.scatter(keyless, made)
        rows = rows.with_columns(
            resource=keys,
            id=pl.coalesce(_column(rows, "id"), given, place),
            file=pl.lit(self.file.name),
        )
        if "title" in rows:
            self.keyed.append(rows.select(key="resource", id="id", title="title"))
        return rows

    def _origins(self, rows: pl.DataFrame) -> pl.DataFrame:
        stated = _column(rows, "origin").str.to_lowercase()
        machine = (stated == MACHINE).fill_null(False)
        scored = _column(rows, "confidence").is_not_null()
        if (scored & ~machine).any() and set(FILINGS) & set(rows.columns):
            self.file.remark(
                "categories with a confidence count as machine-made. "
                "If people gave them, pass --column confidence=."
            )
        made = pl.when(machine | scored).then(pl.lit(MACHINE))
        origin = made.when(stated == REVIEW).then(pl.lit(REVIEW))
        return rows.with_columns(origin=origin).drop("confidence", strict=False)

    def _with_inboxes(self, categories: pl.DataFrame) -> pl.DataFrame:
        cell, origin = pl.col("category"), pl.col("origin")
        filed = {c: self.inboxes.category(c) for c in categories["category"].unique()}
        under = cell.replace_strict(filed, return_dtype=pl.String)
        return categories.with_columns(
            under.fill_null(cell), origin.fill_null(pl.when(under.is_null()).then(pl.lit(INBOX)))
        )

    def _times(self, cells: pl.Series) -> pl.Series:
        times = self.dates(cells)
        if times.null_count() > cells.null_count():
            example = cells.filter(times.is_null()).drop_nulls()[0]
            self.file.remark(f"unclear dates, such as {example!r}, are left out. Use 2024-01-31.")
        return times


def _column(rows: pl.DataFrame, *names: str) -> pl.Series:
    nothing = pl.repeat(None, pl.len(), dtype=pl.String)
    return rows.select(pl.coalesce(*(name for name in names if name in rows), nothing)).to_series()


def _assignments(rows: pl.DataFrame) -> pl.DataFrame | None:
    given = [name for name in ("resource", "user", "tag", "time", "count") if name in rows]
    if "tag" in rows or "tags" not in rows:
        return rows.select(given) if {"tag", "user"} & set(given) else None
    lists = ["tag", "count"] if "counts" in rows else ["tag"]
    rows = rows.with_columns(tag="tags", **({"count": "counts"} if "counts" in rows else {}))
    rows = rows.select(*dict.fromkeys(given + lists)).explode(lists, empty_as_null=True)
    rows = rows.with_columns(pl.col("tag").str.strip_chars().replace("", None))
    if "count" in lists:
        rows = rows.filter(pl.col("count").fill_null(1) > 0)
    return rows if "user" in rows else rows.drop_nulls("tag")


def _categories(rows: pl.DataFrame) -> pl.DataFrame | None:
    scheme = pl.lit(_column(rows, "scheme"))
    stated = scheme.is_in(_SCHEMES)
    pieces = [
        rows.select(
            "resource",
            category=pl.col(role),
            scheme=pl.lit(role) if role in _SCHEMES else pl.when(stated).then(scheme),
            origin=pl.lit(MACHINE) if role == "machine" else _column(rows, "origin"),
        )
        for role in FILINGS
        if role in rows
    ]
    pieces = [p.explode("category") if p["category"].dtype == TEXTS else p for p in pieces]
    return pl.concat(pieces).drop_nulls("category") if pieces else None
