"""What may be suggested, and which resources have it already: subjects, or else tags."""

import os
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.core.errors import InputError
from tagshelf.features.status import is_status
from tagshelf.features.weighting import only_cells, top_k, with_values
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence, used_columns
from tagshelf.folksonomy.tags import tag_key
from tagshelf.index.terms import LONGEST
from tagshelf.learning.labels import Labels
from tagshelf.taxonomy import LCC, Category, Dewey, Scheme, Vocabulary
from tagshelf.taxonomy.scheme import URI

SEVERAL = 0.2  # share of the filed resources
MOST_TAGS = 20  # of a resource that many people tagged: the rest is their long tail
# Bytes that training takes at its peak, roughly: for a resource, a character and a name.
PER_RESOURCE, PER_CHARACTER, PER_NAME = 8_000, 24, 3_000


class TagScheme(Scheme):
    """Tags as categories of one level, in which a slash is a character like any other."""

    name = "tags"
    title = "the tags in use"

    def parse(self, cell: str) -> Category | None:
        return (cell.strip(),) if cell.strip() else None

    def format(self, category: Category) -> str:
        return category[0]

    def caption(self, category: Category) -> str:
        return category[0]


@dataclass(frozen=True)
class Subjects:
    scheme: Scheme
    classes: list[Category]  # those in use
    rows: np.ndarray  # the numbers of the resources that have any, in order
    truth: sp.csr_array  # (rows, classes): ones

    @classmethod
    def of(cls, collection: Collection, tags: bool) -> "Subjects":
        """Neither a status such as `to-read` nor a deprecated concept counts."""
        scheme: Scheme = TagScheme() if tags else collection.scheme
        if tags:
            rows, (truth, used) = np.arange(len(collection)), used_columns(collection.counts())
            classes: list[Category] = [(tag,) for tag in collection.spellings.gather(used)]
            unwanted = [is_status(tag) for (tag,) in classes]
        else:
            labels = Labels.of(collection)
            rows, truth, classes = collection.filed, labels.truth, labels.classes
            unwanted = [isinstance(scheme, Vocabulary) and scheme.is_deprecated(c) for c in classes]
        truth = only_cells(truth, ~np.array(unwanted, bool)[truth.indices])
        truth, used = used_columns(top_k(truth, MOST_TAGS) if tags else truth)
        have = np.flatnonzero(np.diff(truth.indptr))
        ones = with_values(truth, np.ones(truth.nnz))[have]
        return cls(scheme, [classes[c] for c in used], rows[have].astype(np.int32), ones)

    def only(self, chosen: np.ndarray) -> "Subjects":
        """As if just these of its resources had any: the others' classes are not even named."""
        truth, used = used_columns(self.truth[chosen])
        return Subjects(self.scheme, [self.classes[c] for c in used], self.rows[chosen], truth)

    def with_listed(self, depth: int | None) -> "Subjects":
        """With the scheme's other subjects after those in use. Only their names can find them."""
        scheme = self.scheme
        listed = {path[:depth] for path in scheme.known()}.difference(self.classes)
        if not isinstance(scheme, Vocabulary):
            listed = {path for path in listed if scheme.is_class(scheme.format(path), depth)}
        return self.among([*self.classes, *sorted(listed)])

    def among(self, classes: list[Category]) -> "Subjects":
        """Numbered as in `classes`, and after those whichever they lack."""
        key = (lambda path: (tag_key(path[0]),)) if isinstance(self.scheme, TagScheme) else tuple
        number = {key(path): c for c, path in enumerate(classes)}
        classes = [*classes, *(path for path in self.classes if key(path) not in number)]
        number |= {key(classes[c]): c for c in range(len(number), len(classes))}
        columns = np.array([number[key(path)] for path in self.classes], np.int32)
        cells = self.truth.data.copy(), columns[self.truth.indices], self.truth.indptr
        truth = sp.csr_array(cells, (len(self.rows), len(classes))).sorted_indices()
        return replace(self, classes=classes, truth=truth)

    def of_resources(self, rows: np.ndarray) -> sp.csr_array:
        """(rows, classes), for any resources of the collection."""
        places = self.rows.searchsorted(rows)
        places[np.append(self.rows, -1)[places] != rows] = len(self.rows)
        indptr = np.append(self.truth.indptr, self.truth.nnz)  # a last row for those with none
        shape = len(self.rows) + 1, len(self.classes)
        return sp.csr_array((self.truth.data, self.truth.indices, indptr), shape)[places]


def has_several(collection: Collection) -> bool:
    """Whether its categories are subjects, of which a resource has several, and not shelves."""
    if isinstance(collection.scheme, Dewey | LCC) or not len(collection.filed):
        return False
    sizes = collection.categories.select("resource", "category").unique()["resource"].value_counts()
    return bool((sizes["count"] > 1).sum() >= SEVERAL * len(sizes))


def names_of(scheme: Scheme, classes: list[Category]) -> tuple[list[str], np.ndarray]:
    """Every class's names, and the class of each. A bare URI says nothing, and counts as ""."""
    own = list(map(scheme.names if isinstance(scheme, Vocabulary) else scheme.describe, classes))
    names = ["" if URI.fullmatch(name) else name for several in own for name in several]
    return names, np.arange(len(own), dtype=np.int32).repeat(list(map(len, own)))


def evidence_of(collection: Collection, rows: np.ndarray, tags: bool) -> Evidence:
    """Where tags are to be found, they are no evidence. The resources' folders take their place."""
    evidence = collection.evidence(rows, lambda counts: top_k(counts, 0 if tags else 100))
    if not tags:
        return evidence
    folders: dict[int, list[str]] = {row: [] for row in rows.tolist()}
    filed = collection.categories.filter(pl.col("resource").is_in(list(folders)))
    for row, path in filed.select("resource", "category").iter_rows():
        folders[row] += (collection.scheme.caption(tuple(path[: n + 1])) for n in range(len(path)))
    return Evidence.of([set(folders[row]) for row in rows.tolist()], **evidence.texts)


def check_memory(collection: Collection, subjects: Subjects, names: int) -> None:
    texts = collection.texts.filter(pl.col("resource").is_in(pl.Series(subjects.rows).implode()))
    characters = int(texts["text"].str.len_bytes().clip(0, LONGEST).cast(pl.Int64).sum())
    needed = PER_RESOURCE * len(subjects.rows) + PER_CHARACTER * characters + PER_NAME * names
    if needed > (there := memory()):
        raise InputError(
            f"{len(subjects.rows):,} resources and {len(subjects.classes):,} subjects with "
            f"{names:,} names need about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{there / 1e9:,.1f}. Learn from fewer resources, or from a part of the vocabulary."
        )


def memory() -> float:
    """In bytes; infinite where the system does not tell."""
    if not hasattr(os, "sysconf"):
        return float("inf")
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
