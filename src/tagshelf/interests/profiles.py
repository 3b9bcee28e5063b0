"""What the default method learns from a history, and the vectors it makes of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from tagshelf.features.weighting import (
    document_frequency,
    idf,
    only_cells,
    per_cell,
    row_sums,
    top_k,
    unit_rows,
    weighted,
    with_values,
)
from tagshelf.interests.descriptions import Descriptions, capped
from tagshelf.interests.history import History
from tagshelf.interests.method import Candidates
from tagshelf.interests.terms import Vocabulary

COMMUNITY = 10  # users; with fewer, the candidates are the only background worth the name
MOST_SAVERS = 100  # of one resource, or the work would grow with the square of its popularity
HELD_OUT, HELD_OUT_ALONE, FEWEST_HELD_OUT = 30, 1000, 5  # bookmarks of each user
STAND_IN = 0.2  # the weight of a user's own tags for others' words, which match far less often


@dataclass(frozen=True)
class Profiles:
    terms: list[str]
    spellings: list[str]
    counts: sp.csr_array  # resources by terms
    bookmarks: sp.csr_array  # users by resources
    held_out: sp.csr_array  # the bookmarks that set each user's threshold
    held_counts: sp.csr_array  # a row for each of those: its terms before its user tagged it

    @classmethod
    def learn(cls, history: History, seed: int) -> "Profiles":
        vocabulary = Vocabulary()
        described = Descriptions.of(history.collection, vocabulary)
        held_out = _sample(history.bookmarks, np.diff(described.texts.indptr) > 0, seed)
        resources = held_out.indices
        own = history.tags_of(per_cell(held_out, np.arange(len(history.users))), resources)
        held = described.without(resources, own)
        # Where only its user described a bookmark, those tags stand in for someone else's words.
        blank = per_cell(own, np.diff(held.indptr) == 0)
        held += with_values(own, own.data * blank * STAND_IN) @ described.tag_terms
        return cls(
            list(vocabulary.added),
            vocabulary.spellings,
            described.counts(),
            history.bookmarks,
            held_out,
            held + described.sites[resources],
        )

    @property
    def alone(self) -> bool:
        return self.bookmarks.shape[0] < COMMUNITY

    @cached_property
    def savers(self) -> sp.csr_array:
        return capped(self.bookmarks.T.tocsr(), MOST_SAVERS)

    @cached_property
    def resources(self) -> sp.csr_array:
        """Resources by terms and then users."""
        return self.vectors(self.counts, self.savers)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.resources.sum(axis=0)

    def describe(self, candidates: Candidates) -> tuple[sp.csr_array, sp.csr_array]:
        """The candidates' terms, ours first, and savers, with what the history says of them."""
        counts = Descriptions.of(candidates.collection, Vocabulary(self._numbers)).counts()
        savers = candidates.with_history(candidates.savers, self.savers)
        return candidates.with_history(counts, self.counts), capped(savers, MOST_SAVERS)

    def vectors(self, counts: sp.csr_array, savers: sp.csr_array) -> sp.csr_array:
        """Terms and savers side by side, each of unit length. Unknown terms only add length."""
        terms = with_values(counts, np.log1p(counts.data))
        if not self.alone:  # a lone reader's commonest terms are their interests, not noise
            rarest = idf(np.zeros(counts.shape[1] - len(self.terms)), self.counts.shape[0])
            terms = weighted(terms, np.append(self._idf, rarest))
        terms = unit_rows(terms)[:, : len(self.terms)]
        return sp.hstack([terms, unit_rows(savers)], format="csr")

    @cached_property
    def _idf(self) -> np.ndarray:
        return idf(document_frequency(self.counts), self.counts.shape[0])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {term: i for i, term in enumerate(self.terms)}


def _sample(bookmarks: sp.csr_array, has_text: np.ndarray, seed: int) -> sp.csr_array:
    """Some of each user's bookmarks; if there are enough, ones that others also described."""
    described = (has_text | (document_frequency(bookmarks) > 1))[bookmarks.indices]
    few = row_sums(bookmarks, described) < FEWEST_HELD_OUT
    eligible = only_cells(bookmarks, described | per_cell(bookmarks, few))
    lots = with_values(eligible, 1 + np.random.default_rng(seed).random(eligible.nnz))
    return top_k(lots, HELD_OUT_ALONE if bookmarks.shape[0] < COMMUNITY else HELD_OUT)
