"""Copies and editions of one resource. Split between folds, they would give each other away."""

import numpy as np
import polars as pl
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from tagshelf.features.weighting import per_cell, unit_rows
from tagshelf.folksonomy.evidence import Evidence

NEAR = 0.85  # the cosine from which two resources count as one
BANDS = 6  # each finds a near pair with a chance of about a half
FEWEST_TAGS = 4  # two resources with fewer, and no text, may well be alike by chance
TELLING_TITLE = 4  # words


def duplicates(evidence: Evidence, vectors: sp.csr_array) -> np.ndarray:
    """A number for each resource, which it shares with its copies. `vectors` are of TF-IDF."""
    pairs = [_same_work(evidence), *_near(evidence, vectors)]
    one, other = np.concatenate(pairs, axis=1)
    return components(one, other, len(evidence))


def components(one: np.ndarray, other: np.ndarray, size: int) -> np.ndarray:
    """A number for each of `size` resources, shared by all that a chain of these pairs links."""
    links = sp.coo_array((np.ones(len(one), bool), (one, other)), (size, size))
    return np.asarray(connected_components(links, directed=False)[1])


def _same_work(evidence: Evidence) -> np.ndarray:
    """(2, pairs) with one title and author, or with one long title where no author is known."""
    nothing = [""] * len(evidence)
    named = {name: evidence.texts.get(name, nothing) for name in ("title", "author")}
    works = pl.DataFrame(named, dict.fromkeys(named, pl.String))
    works = works.select(pl.all().str.to_lowercase().str.replace_all(r"\W+", " ").str.strip_chars())
    long = pl.col("title").str.count_matches(" ") >= TELLING_TITLE - 1
    works = works.with_row_index().filter(pl.col("title") != "", long | (pl.col("author") != ""))
    pairs = works.select("index", first=pl.col("index").first().over("title", "author"))
    return pairs.to_numpy().T.astype(np.int64)


def _near(evidence: Evidence, vectors: sp.csr_array) -> list[np.ndarray]:
    """(2, pairs) from each band of a weighted MinHash (Moulton and Jiang, 2018)."""
    distinct = np.diff(evidence.counts.indptr) >= FEWEST_TAGS
    for texts in evidence.texts.values():
        distinct |= np.fromiter(map(bool, texts), bool, len(texts))
    rows = np.flatnonzero(distinct & (np.diff(vectors.indptr) > 0))
    if not len(rows):
        return []
    matrix, random = unit_rows(vectors[rows]), np.random.default_rng(0)
    inverse = 1 / np.square(matrix.data)

    def sample() -> np.ndarray:
        """Each resource draws a term by weight; the more two overlap, the likelier the same."""
        clocks = (
            random.exponential(size=matrix.shape[1]).astype(np.float32)[matrix.indices] * inverse
        )
        first = clocks == per_cell(matrix, np.minimum.reduceat(clocks, matrix.indptr[:-1]))
        return np.maximum.reduceat(matrix.indices * first, matrix.indptr[:-1]).astype(np.int64)

    pairs, draws = [], [sample() for _ in range(BANDS + 2)]
    for band in range(BANDS):
        # Sorted by a third draw too, so that copies stay neighbours within a large bucket.
        order = np.lexsort(draws[band : band + 3][::-1])
        one, other = order[:-1], order[1:]
        same = np.all([draw[one] == draw[other] for draw in draws[band : band + 2]], axis=0)
        one, other = one[same], other[same]
        near = (matrix[one] * matrix[other]).sum(axis=1) >= NEAR
        pairs.append(rows[np.stack([one[near], other[near]])])
    return pairs
