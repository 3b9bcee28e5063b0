"""Tags that mean the same, found in the folksonomy itself."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.features.weighting import damped, unit_rows
from tagshelf.features.words import Tokens
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.frequencies import frequencies

MOST_VARIANTS = 200_000  # only the commonest tags are compared
MOST_SYNONYMS = 2_000
FEWEST_RESOURCES = 10
LIKENESS = 0.7  # cosine of two synonyms' resources
TOGETHER = 0.5  # share of the rarer one's bookmarks that may also hold the other


def propose_merges(collection: Collection) -> pl.DataFrame:
    """`tag`, the commoner tag that it should go `into`, `why`, and its number of `resources`."""
    resources = frequencies(collection, "resources").per_tag
    common = np.argsort(-resources, kind="stable")[
        : min(MOST_VARIANTS, np.count_nonzero(resources))
    ]
    into = _variants(collection.tags.gather(common).to_list())
    variant = into != np.arange(len(common))
    heads = np.flatnonzero(~variant & (resources[common] >= FEWEST_RESOURCES))[:MOST_SYNONYMS]
    synonyms = np.arange(len(common))
    synonyms[heads] = heads[_synonyms(collection, common[heads])]
    into = synonyms[into]
    merges = pl.DataFrame(
        {
            "tag": collection.tags.gather(common),
            "into": collection.tags.gather(common[into]),
            "why": pl.Series(np.where(variant, "variant", "synonym"), dtype=pl.String),
            "resources": resources[common].astype(np.int64),
        }
    )
    return merges.filter(pl.col("tag") != pl.col("into"))


def _variants(tags: list[str]) -> np.ndarray:
    """For each tag, the first with the same stems: sci-fi and scifi, but not c and c++."""
    tokens = Tokens.of(tags).stemmed()
    first: dict[str, int] = {}
    into = np.arange(len(tags))
    for i, tag in enumerate(tags):
        words = [tokens.terms[j] for j in tokens.ids[tokens.ends[i] : tokens.ends[i + 1]]]
        # Punctuation matters at the start (.net) and between digits (1.5).
        if words and tag[0].isalnum() and sum(word.isdigit() for word in words) < 2:
            into[i] = first.setdefault("".join(words), i)
    return into


def _synonyms(collection: Collection, tags: np.ndarray) -> np.ndarray:
    """For each tag, the first that marks the same resources, but from other people's hands."""
    size = len(tags)
    place = np.full(len(collection.tags), -1)
    place[tags] = np.arange(size)
    overlap, together = np.zeros((2, size, size), np.float32)
    for part in collection.parts():
        counts = unit_rows(damped(part.counts()[:, tags]))
        overlap += (counts.T @ counts).toarray()
        part = part.tagged()
        part = part.where(place[part.tag] >= 0)
        # Summed counts hide who gave what, so only lone tags of one hand are known to be together.
        given = (
            np.ones(len(part.tag)) if part.count is None else (part.user >= 0) | (part.count == 1)
        )
        ends = np.append(part.bookmark_starts, len(part.tag))
        bookmarks = sp.csr_array(
            (given.astype(np.float32), place[part.tag], ends), (len(ends) - 1, size)
        )
        together += (bookmarks.T @ bookmarks).toarray()
    lengths = np.sqrt(np.maximum(overlap.diagonal(), 1e-12))
    alike = overlap / np.outer(lengths, lengths) >= LIKENESS
    alike &= together <= TOGETHER * together.diagonal()[:, None]
    into = np.arange(size)
    for rarer, commoner in np.argwhere(np.tril(alike, -1)).tolist():
        if into[rarer] == rarer and into[commoner] == commoner:  # no chains, which drift
            into[rarer] = commoner
    return into
