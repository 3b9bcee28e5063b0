"""The default method's arithmetic: what share of each term's use is this user's?

A resource is a vector x over terms and over the users who saved it. With P the sum of a user's
bookmarks and G that of the background, the user's weights are

    w = (P / (G + smoothing)) ** power

and a resource matches by x·w, times a prior that grows with how much is said of it. Nothing is
solved: learning is one sparse product, and leaving a bookmark out is one subtraction.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tagshelf.features.weighting import only_cells, per_cell, row_sums, with_values
from tagshelf.interests.descriptions import capped
from tagshelf.interests.profiles import Profiles

ANY_MATCH = 1e-6  # the lowest threshold: what shares nothing with a user is never interesting


class Setting(NamedTuple):
    power: float
    smoothing: float
    length: float  # the prior is the length of a resource's damped counts, to this power


AMONG_MANY = Setting(power=1, smoothing=10, length=0.25)
ALONE = Setting(power=0.5, smoothing=4, length=0.75)  # a small background deserves less trust


@dataclass(frozen=True)
class Sums:
    """Some users' bookmarks added up, a dense row for each."""

    users: np.ndarray
    plain: np.ndarray
    voted: np.ndarray  # P: with each bookmark counting for its resource's entry in `votes`
    votes: np.ndarray | None = None  # None: 1 each


class Scoring:
    """Some candidates, ready to be matched with any users."""

    def __init__(self, profiles: Profiles, counts: sp.csr_array, savers: sp.csr_array) -> None:
        self.profiles, self.setting = profiles, ALONE if profiles.alone else AMONG_MANY
        vectors = profiles.vectors(counts, savers)
        self.prior = self._prior(counts)
        self.candidates = _scaled(vectors, self.prior)
        self._totals = profiles.totals + self.setting.smoothing
        if profiles.alone:
            self._totals += vectors.sum(axis=0)
        self._has_savers, self._most_terms = savers.nnz > 0, np.diff(counts.indptr).max()

    def weights(self, voted: np.ndarray, plain: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """w at some cells. The background is everything but the user's own bookmarks."""
        return (voted / (self._totals[columns] - plain)) ** self.setting.power

    def parts(
        self, vectors: sp.csr_array, row: np.ndarray, sums: Sums, less: np.ndarray | float = 0
    ) -> sp.csr_array:
        """What each cell of `vectors` adds to its match with the user in its `row` of `sums`."""
        at = per_cell(vectors, row * sums.plain.shape[1]) + vectors.indices
        whole = sums.voted.take(at)
        voted = np.where(whole - less > 1e-5 * whole, whole - less, 0)  # less than that is rounding
        weights = self.weights(voted, sums.plain.take(at), vectors.indices)
        return with_values(vectors, vectors.data * weights)

    def thresholds(self, sums: Sums, keep: float) -> tuple[np.ndarray, np.ndarray]:
        """The match that `keep` of each user's bookmarks reach, each left out in turn, and their
        mean match."""
        row, resource, vectors = self._held_out(sums.users)
        itself = _at_cells(self.profiles.resources[resource], vectors)
        if sums.votes is not None:
            itself *= per_cell(vectors, sums.votes[resource])
        match = self.parts(vectors, row, sums, itself).sum(axis=1)

        # A new bookmark falls below the k-th lowest of n with probability k / (n + 1).
        n = np.bincount(row, minlength=len(sums.users))
        k = np.maximum(((1 - keep) * (n + 1) + 1e-9).astype(int), 1)
        ordered = np.append(match[np.lexsort((match, row))], 0)
        threshold = np.where(n > 0, ordered[n.cumsum() - n + k - 1], 0)
        typical = np.bincount(row, match, len(n)) / np.maximum(n, 1)
        return np.maximum(threshold, ANY_MATCH), np.where(typical > ANY_MATCH, typical, 1)

    def _held_out(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray, sp.csr_array]:
        """The users' held-out bookmarks, made to lack what the candidates lack."""
        profiles = self.profiles
        starts, n = profiles.held_out.indptr[users], np.diff(profiles.held_out.indptr)[users]
        row = np.arange(len(users)).repeat(n)
        held = np.arange(len(row)) + (starts - n.cumsum() + n)[row]
        resource, counts = profiles.held_out.indices[held], profiles.held_counts[held]
        savers = profiles.savers[resource]
        others = savers.indices != per_cell(savers, users[row])
        savers = only_cells(savers, others & self._has_savers)
        if not profiles.alone and not self._has_savers:  # a feed's item has no crowd to describe it
            counts = capped(counts, self._most_terms).minimum(1)
        return row, resource, _scaled(profiles.vectors(counts, savers), self._prior(counts))

    def _prior(self, counts: sp.csr_array) -> np.ndarray:
        return row_sums(counts, np.log1p(counts.data) ** 2) ** (self.setting.length / 2)


def _scaled(matrix: sp.csr_array, per_row: np.ndarray) -> sp.csr_array:
    return with_values(matrix, matrix.data * per_cell(matrix, per_row.astype(np.float32)))


def _at_cells(matrix: sp.csr_array, pattern: sp.csr_array) -> np.ndarray:
    """The values of `matrix` at the cells of `pattern`."""
    if not pattern.nnz:
        return np.zeros(0, np.float32)
    return matrix[per_cell(pattern, np.arange(pattern.shape[0])), pattern.indices]
