"""Everything that was read, merged by resource."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.core.threads import parallel_map
from tagshelf.folksonomy.assignments import Assignments
from tagshelf.folksonomy.batch import INBOX, REVIEW
from tagshelf.folksonomy.evidence import Evidence, used_columns
from tagshelf.folksonomy.part import NOBODY, Part
from tagshelf.taxonomy import Scheme

Trim = Callable[[sp.csr_array], sp.csr_array]

MOST_REVIEWED = 0.2  # share of the labels
BOOK_TITLE = 8  # words; most books' titles have no more, and most papers' do
SHOWN_LINE = 100  # characters of a first line that stands in for a title
# Each kind of resource, and the keys that give it away.
KINDS = {
    "books": r"^isbn:|^97[89]\d{10}$",
    "links": r"^url:|^https?://",
    "papers": r"^doi:|^10\.\d{4,9}/",
}


@dataclass
class Source:
    """One file or frame, and what became of its records."""

    name: str
    format: str
    records: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    personal: bool = False
    kind: str | None = None  # one of KINDS, if its format holds only that


@dataclass(frozen=True, repr=False)
class Collection:
    """Resources, tags and users go by number: their place in `keys`, `tags` and `users`.

    Those are sorted, so nothing here depends on the order in which rows were read.
    """

    keys: pl.Series  # what joins files
    ids: pl.Series  # each resource as the user wrote it
    tags: pl.Series  # as `tag_key` gives them
    spellings: pl.Series  # each tag as most users spelled it
    users: pl.Series
    assignments: Assignments
    records: pl.DataFrame  # resource, id, url, file, record, date, fold; any number per resource
    categories: pl.DataFrame  # resource, category (a list of names), origin; never a machine's
    cells: pl.DataFrame  # resource, cell, origin: the categories as written, uncut; and inboxes
    texts: pl.DataFrame  # resource, source, text; one row per resource and source, sorted
    scheme: Scheme
    depth: int | None = None
    sources: tuple[Source, ...] = ()
    remarks: tuple[str, ...] = ()  # what the user should hear about how it was read
    # How its tags were narrowed since. A model that learns from it narrows new data likewise.
    dropped_tags: tuple[str, ...] = ()
    merges: dict[str, str] = field(default_factory=dict)  # a tag's key, and what it went into
    chosen_taggers: tuple[Any, str, float] | None = None  # kind, measure and share

    def __len__(self) -> int:
        return len(self.keys)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} resources, {len(self.filed):,} filed, {len(self.tags):,} tags"
        return f"<Collection: {sizes}, {len(self.users):,} users>"

    @cached_property
    def filed(self) -> np.ndarray:
        return np.unique(self.categories["resource"].to_numpy())

    @cached_property
    def unfiled(self) -> np.ndarray:
        return np.delete(np.arange(len(self), dtype=np.int32), self.filed)

    @property
    def mostly_reviewed(self) -> bool:
        """Whether so many labels come from reviewing that they are no fair sample of the rest."""
        origins = self.categories["origin"]
        return bool((origins == REVIEW).sum() > MOST_REVIEWED * len(origins))

    @cached_property
    def in_inbox(self) -> np.ndarray:
        """The unfiled resources that wait in a folder such as To Read."""
        waiting = self.cells.filter(origin=INBOX)["resource"].to_numpy()
        return np.setdiff1d(waiting, self.filed)

    @cached_property
    def kind(self) -> str | None:
        """The commonest of KINDS, by each resource's source, or else its key, or else its looks."""
        by_file = {source.name: source.kind for source in self.sources}
        stated = self.detail("file", np.arange(len(self))).replace_strict(
            by_file, default=None, return_dtype=pl.String
        )
        shown = (pl.when(self.keys.str.contains(sign)).then(pl.lit(k)) for k, sign in KINDS.items())
        kinds = pl.select(pl.coalesce(stated, *shown)).to_series().drop_nulls()
        # A few stray addresses among exact names say nothing of the rest.
        if len(kinds) * 10 > len(self):
            return str(kinds.mode().sort()[0])
        authors, titles = (self.text(s, np.arange(len(self))) for s in ("author", "title"))
        short = titles.str.count_matches(r"\S+") <= BOOK_TITLE
        return "books" if (authors.is_not_null() & short).sum() * 2 > len(self) else None

    @cached_property
    def ids_need_files(self) -> bool:
        """Whether two exports use one id for different resources."""
        return self.records["id"].count() > 0 and self.ids.n_unique() < len(self)

    def parts(self, rows: np.ndarray | None = None) -> Iterator[Part]:
        """All assignments, or those of the resources `rows`, a range of resources at a time."""
        if rows is None:
            return iter(self.assignments)
        wanted = np.zeros(len(self), bool)
        wanted[rows] = True

        def narrow(i: int) -> Part:
            part = self.assignments.part(i)
            return part.where(wanted[part.resource])

        homes = np.searchsorted(self.assignments.bounds, rows, "right") - 1
        return parallel_map(narrow, np.unique(homes).tolist())

    def counts(self, rows: np.ndarray | None = None) -> sp.csr_array:
        """Resources by tags: how many users gave each. `rows` picks resources, in its order."""
        return self._count(np.arange(len(self)) if rows is None else rows)[0]

    def evidence(self, rows: np.ndarray | None = None, trim: Trim | None = None) -> Evidence:
        """The tags and texts of the resources `rows`, in that order.

        `trim` may drop cells from each part's counts, before they add up to too much memory.
        """
        rows = np.arange(len(self)) if rows is None else rows
        return self._evidence(rows, *self._count(rows, trim))

    def batches(self, rows: np.ndarray, most: int) -> Iterator[tuple[np.ndarray, Evidence]]:
        """`rows` in their order, at most `most` at a time, each batch with its evidence."""
        for piece in self.in_parts(rows) if (np.diff(rows) > 0).all() else [rows]:
            counts, taggers = self._count(piece)
            for start in range(0, len(piece), most):
                some = slice(start, start + most)
                yield piece[some], self._evidence(piece[some], counts[some], taggers[some])

    def in_parts(self, rows: np.ndarray) -> list[np.ndarray]:
        """Sorted `rows`, cut so that the counts of each piece fit in memory."""
        pieces = np.split(rows, np.searchsorted(rows, self.assignments.bounds[1:-1]))
        return [piece for piece in pieces if len(piece)]

    def bookmarks(self) -> sp.csr_array:
        """Users by resources: 1 where the user saved the resource, tagged or not."""
        pairs = [np.empty((2, 0), np.int32)]
        for part in self.parts():
            first = part.bookmark_starts[part.user[part.bookmark_starts] != NOBODY]
            pairs.append(np.stack([part.user[first], part.resource[first]]))
        user, resource = np.concatenate(pairs, axis=1)
        return sp.csr_array(
            (np.ones(len(user), np.float32), (user, resource)), (len(self.users), len(self))
        )

    @cached_property
    def text_sources(self) -> list[str]:
        return sorted(self._texts)

    def text(self, source: str, rows: np.ndarray) -> pl.Series:
        """One source's text for each of `rows`; null where there is none."""
        return _look_up(self._texts.get(source, self.texts.clear()), "text", rows).alias(source)

    def titles(self, rows: np.ndarray) -> pl.Series:
        """Titles to show. A text with none goes by its first line, unless the text is its id."""
        titles = self.text("title", rows)
        if "text" not in self._texts or not titles.has_nulls():
            return titles
        line = pl.col("text").str.head(SHOWN_LINE + 1).str.extract(r"[^\r\n]+", 0).str.strip_chars()
        short = pl.when(line.str.len_chars() > SHOWN_LINE).then(line.str.head(SHOWN_LINE - 1) + "…")
        opening = pl.when(pl.col("text") != pl.col("id")).then(short.otherwise(line))
        known = pl.DataFrame([titles, self.text("text", rows), self.ids.gather(rows).alias("id")])
        return known.select(pl.coalesce("title", opening)).to_series()

    def urls(self, rows: np.ndarray) -> pl.Series:
        return _look_up(self._urls, "url", rows)

    def detail(self, column: str, rows: np.ndarray) -> pl.Series:
        """A column of `records` for each of `rows`, from its first record that has a value."""
        return _look_up(self._first(column), column, rows)

    def only_users(self, users: np.ndarray) -> "Collection":
        """The same resources and categories, with only these users' assignments."""
        kept = np.zeros(len(self.users) + 1, bool)  # the last place is NOBODY's
        kept[users] = True
        return replace(self, assignments=self.assignments.changed(lambda p: p.where(kept[p.user])))

    def only_filed(self, rows: np.ndarray) -> "Collection":
        """The same collection, with every resource but `rows` unfiled."""
        kept = np.isin(self.categories["resource"].to_numpy(), rows)
        return replace(self, categories=self.categories.filter(kept))

    def _evidence(self, rows: np.ndarray, counts: sp.csr_array, taggers: np.ndarray) -> Evidence:
        counts, used = used_columns(counts)
        tags = self.tags.gather(used).to_list()
        spellings = tags if self.spellings is self.tags else self.spellings.gather(used).to_list()
        texts = {
            source: self.text(source, rows).fill_null("").to_list() for source in self.text_sources
        }
        if self._urls.height:
            texts["url"] = self.urls(rows).fill_null("").to_list()
        return Evidence(counts, tags, spellings, taggers, texts)

    def _count(self, rows: np.ndarray, trim: Trim | None = None) -> tuple[sp.csr_array, np.ndarray]:
        blocks, taggers = [sp.csr_array((0, len(self.tags)), dtype=np.float32)], [np.empty(0)]
        distinct, place = np.unique(rows, return_inverse=True)

        def count(part: Part) -> tuple[sp.csr_array, np.ndarray]:
            inside = (
                distinct[slice(*np.searchsorted(distinct, [part.start, part.stop]))] - part.start
            )
            counts = part.counts()[inside]
            return trim(counts) if trim else counts, part.taggers()[inside]

        for block, users in parallel_map(count, self.parts(distinct)):
            blocks.append(block)
            taggers.append(users)
        return sp.vstack(blocks, format="csr")[place], np.concatenate(taggers)[place]

    def _first(self, column: str) -> pl.DataFrame:
        given = self.records.select("resource", column).drop_nulls()
        return given.unique("resource", keep="first", maintain_order=True)

    @cached_property
    def _urls(self) -> pl.DataFrame:
        return self._first("url")

    @cached_property
    def _texts(self) -> dict[str, pl.DataFrame]:
        return {
            key[0]: rows for key, rows in self.texts.partition_by("source", as_dict=True).items()
        }


def _look_up(table: pl.DataFrame, column: str, rows: np.ndarray) -> pl.Series:
    """`column` for each of `rows`, from a table that is sorted by resource."""
    have = table["resource"].to_numpy()
    place = np.searchsorted(have, rows)
    found = np.append(have, -1)[place] == rows
    return table[column].gather(pl.Series(place).scatter(np.flatnonzero(~found), None))
