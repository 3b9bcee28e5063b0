"""Evidence as bags of terms, and the way back from a term to the tag or word that it came from."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from operator import methodcaller

import numpy as np
import scipy.sparse as sp

from tagshelf.core.html import html_text
from tagshelf.features.analyzer import Analyzer
from tagshelf.features.weighting import damped, per_cell, with_values
from tagshelf.features.words import Tokens, pieces, without_addresses
from tagshelf.folksonomy.evidence import Evidence, used_columns

TAGS, TAG_WORDS, TEXT, WORDS, GRAMS = "tags", "tag words", "text words", "all words", "grams"
# The thesis's two text sources. Any single source of text may be named too.
SOURCES = {
    "content": ("title", "author", "description", "html", "text", "anchor"),
    "reviews": ("review", "notes"),
}
TITLE_WORDS = "title words"  # as written; they stand for the text in the encoder's reasons
GRAM = 4  # letters


@dataclass(eq=False)
class Bag:
    """How often each resource has each term.

    Terms are sorted, so a resource's sums come out the same to the last bit in any batch.
    """

    counts: sp.csr_array
    terms: list[str]
    trace: Callable[[], "Origins"] = list  # called only when an answer is explained

    @cached_property
    def origins(self) -> "Origins":
        return self.trace()


# The bags that one was made from: its counts are the sum of `amounts @ mapping`.
Origins = list[tuple[Bag, sp.csr_array, sp.csr_array | None]]


class Bags:
    """The bags of some evidence, each made when it is first asked for."""

    def __init__(
        self, evidence: Evidence, analyzer: Analyzer, merges: Mapping[str, str], stem: bool = True
    ) -> None:
        self.analyzer = analyzer
        self.evidence, self._merges, self._stem = evidence, merges, stem
        self.tags = Bag(evidence.counts, evidence.tags)
        self._made: dict[str, Bag] = {}

    def __getitem__(self, name: str) -> Bag:
        if name not in self._made:
            if name in (TAG_WORDS, TEXT, WORDS):
                self._made |= self._words()
            elif name == TAGS:
                self._made[name] = self._merged()
            elif name == TITLE_WORDS:
                titles = _written(self._texts(["title"]))
                self._made[name] = Bag(titles.counts(), titles.terms)
            elif name == GRAMS:
                self._made[name] = _derive(self[WORDS], Tokens.of(self[WORDS].terms, _grams))
            else:
                self._made[name] = self._source(name)
        return self._made[name]

    def take(self, rows: np.ndarray, names: Iterable[str]) -> "Bags":
        """For some resources. The bags `names` are not counted again, and cannot be traced."""
        some = Bags(self.evidence.take(rows), self.analyzer, self._merges, self._stem)
        for name in names:
            counts, used = used_columns(self[name].counts[rows])
            some._made[name] = Bag(counts, list(map(self[name].terms.__getitem__, used.tolist())))
        return some

    def credit(self, amounts: Mapping[str, np.ndarray]) -> dict[Bag, np.ndarray]:
        """Pass an amount per cell of some bags back to the tags and words as they were written."""
        owed: dict[Bag, np.ndarray] = {}
        for name, amount in amounts.items():  # one bag may go by two names
            owed[self[name]] = owed.get(self[name], 0) + amount
        while derived := [bag for bag in owed if bag.origins]:
            bag = max(derived, key=_distance)
            shares = with_values(bag.counts, owed.pop(bag) / bag.counts.data).sorted_indices()
            for origin, given, mapping in bag.origins:
                owed[origin] = owed.get(origin, 0) + _pull(shares, given, mapping)
        return owed

    def spellings(self) -> dict[str, str]:
        """Each word of the texts, and each stem, to the word that was written most often for it."""
        written = _written(self._texts(self.evidence.texts))
        rarest_first = [written.terms[j] for j in np.argsort(np.bincount(written.ids), stable=True)]
        stemmed = zip(self.analyzer.stems(rarest_first), rarest_first, strict=True)
        return {word: word for word in rarest_first} | dict(stemmed)

    def _merged(self) -> Bag:
        if not self._merges:
            return self.tags
        return _rename(self.tags, [self._merges.get(tag, tag) for tag in self.tags.terms])

    def _words(self) -> dict[str, Bag]:
        """Tags and text share their stems, so that what is learned from one serves the other."""
        written = _written(self._texts(self.evidence.texts)) if self.evidence.texts else None
        in_tags = Tokens.of(self.tags.terms)
        terms, columns = _sorted(
            self.analyzer.stems(in_tags.terms + (written.terms if written else []))
        )
        sides = {}
        if self.tags.terms or not written:
            users = damped(self.tags.counts)
            mapping = _mapping(columns[in_tags.ids], in_tags.indptr, len(terms))
            sides[TAG_WORDS] = Bag(users @ mapping, terms, lambda: [(self.tags, users, mapping)])
        if written:
            own = columns[len(in_tags.terms) :]
            counts = Tokens(own[written.ids], written.indptr, terms).counts()
            sides[TEXT] = Bag(counts, terms, partial(_unstemmed, written, own, len(terms)))
        both, *other = sides.values()
        for side in sides.values():
            side.counts.sort_indices()  # or the order of a sum's cells would depend on the batch
        if other:
            origins: Origins = [(side, side.counts, None) for side in sides.values()]
            return sides | {WORDS: Bag(both.counts + other[0].counts, terms, origins.copy)}
        nothing = Bag(sp.csr_array((len(self.evidence), 0), dtype=np.float32), [])
        return {TAG_WORDS: nothing, TEXT: nothing, WORDS: both} | sides

    def _source(self, name: str) -> Bag:
        """Text as the thesis prepares it: without markup, addresses and stop words."""
        texts = self._texts(SOURCES.get(name, (name,)))
        tokens = _written(
            (without_addresses(html_text(text, " ")) for text in texts), self.analyzer.stop_words
        )
        written = Bag(tokens.counts(), tokens.terms)
        return _rename(written, self.analyzer.stems(written.terms)) if self._stem else written

    def _texts(self, sources: Iterable[str]) -> Iterable[str]:
        columns = [
            (html_text(page, " ") for page in column) if source == "html" else column
            for source in sorted(sources)
            if (column := self.evidence.texts.get(source))
        ]
        return map(" ".join, zip(*columns, strict=True)) if columns else [""] * len(self.evidence)


def _grams(word: str) -> list[str]:
    """Runs of letters, which match compounds, inflections and misspellings."""
    padded = f" {word} "
    return [padded[i : i + GRAM] for i in range(max(1, len(padded) - GRAM + 1))]


def _sorted(names: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct names in order, and the place of each name among them."""
    terms = sorted(set(names))
    place = dict(zip(terms, range(len(terms)), strict=True))
    return terms, np.fromiter(map(place.__getitem__, names), np.int32, len(names))


def _mapping(columns: np.ndarray, indptr: np.ndarray | None, width: int) -> sp.csr_array:
    """Row `i` has a one in each of its columns; with no `indptr`, each row has one column."""
    indptr = np.arange(len(columns) + 1, dtype=np.int32) if indptr is None else indptr
    return sp.csr_array(
        (np.ones(len(columns), np.float32), columns, indptr), (len(indptr) - 1, width)
    )


def _written(texts: Iterable[str], unwanted: frozenset[str] | None = None) -> Tokens:
    """The words of texts. Only their distinct pieces are parsed, and those are few."""
    runs = Tokens.of(texts, pieces)
    tokens = Tokens.of(map(methodcaller("decode"), runs.terms))
    tokens = tokens.without(unwanted) if unwanted else tokens
    terms, columns = _sorted(tokens.terms)
    starts = tokens.indptr[runs.ids]
    sizes = tokens.indptr[runs.ids + 1] - starts
    indptr = np.zeros(len(sizes) + 1, np.int32)
    sizes.cumsum(out=indptr[1:])
    places = np.arange(indptr[-1]) + (starts - indptr[:-1]).repeat(sizes)
    return Tokens(columns[tokens.ids][places], indptr[runs.indptr], terms)


def _unstemmed(written: Tokens, stem_of: np.ndarray, width: int) -> Origins:
    bag = Bag(written.counts(), written.terms)
    return [(bag, bag.counts, _mapping(stem_of, None, width))]


def _derive(bag: Bag, tokens: Tokens) -> Bag:
    """A bag in which each term of `bag` has turned into its tokens."""
    terms, columns = _sorted(tokens.terms)
    mapping = _mapping(columns[tokens.ids], tokens.indptr, len(terms))
    return Bag(bag.counts @ mapping, terms, lambda: [(bag, bag.counts, mapping)])


def _rename(bag: Bag, names: list[str]) -> Bag:
    indptr = np.arange(len(names) + 1, dtype=np.int32)
    renamed = _derive(bag, Tokens(indptr[:-1], indptr, names))
    renamed.counts.sort_indices()  # ties in the top k go to the earlier term
    return renamed


def _distance(bag: Bag) -> int:
    return 1 + max((_distance(origin) for origin, _, _ in bag.origins), default=-1)


def _pull(shares: sp.csr_array, given: sp.csr_array, mapping: sp.csr_array | None) -> np.ndarray:
    """For each cell of `given`, its amount times the shares of the terms that it turned into."""
    cells, columns = np.arange(given.nnz), given.indices
    if mapping is not None:
        turned = mapping[columns]
        cells, columns = per_cell(turned, cells), turned.indices
    if not len(cells):
        return np.zeros(given.nnz)
    rows = per_cell(given, np.arange(given.shape[0], dtype=np.int32))[cells]
    return given.data * np.bincount(cells, shares[rows, columns], given.nnz)
