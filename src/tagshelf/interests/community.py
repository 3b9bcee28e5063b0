"""The model for a site's users: a ridge regression each, of "saved by this user" on resources.

A resource is a vector over terms and over the other users who saved it. With X the resources and
y a user's bookmarks,

    w = (XᵀX + λI)⁻¹ Xᵀy

One inverse serves every user. It is exact among the commonest columns, which are the ones that
overlap, and diagonal for the rest, so its cost does not grow with the site.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from tagshelf.core.threads import parallel_map
from tagshelf.features.weighting import (
    damped,
    document_frequency,
    idf,
    only_cells,
    per_cell,
    row_sums,
    top_k,
    weighted,
    with_values,
)
from tagshelf.interests.matcher import Picks, Request
from tagshelf.interests.profiles import Described, Profiles
from tagshelf.interests.scoring import MORE_VOTES, at_cells, calibrate, reasons, scaled, score

RIDGE = 50  # λ, for terms and savers that each have a mean square length of 1
EXACT = 1000  # columns
CHAMPIONS = 300  # candidates that one column may propose
PROPOSALS = 100  # times that for one user, whose columns would otherwise grow with the site
SPARE = 20  # the shortlist has twice the candidates wanted, and this many more
BLOCK = 128  # users


class Weights(NamedTuple):
    """Some users' w. As dense rows, they would grow with the users times the site."""

    own: sp.csr_array  # at the columns that each user's bookmarks have
    exact: np.ndarray  # (users, `columns`)
    columns: np.ndarray

    def parts(self, vectors: sp.csr_array, row: np.ndarray) -> sp.csr_array:
        """What each cell of `vectors` adds to its match with the user in its sorted `row`."""
        own, weights = self.own, np.empty(vectors.nnz, np.float32)
        dense = np.zeros(own.shape[1], np.float32)
        bounds = vectors.indptr[row.searchsorted(np.arange(own.shape[0] + 1))]
        for i, (start, end) in enumerate(pairwise(bounds)):
            cells = slice(*own.indptr[i : i + 2])
            columns = own.indices[cells].astype(np.intp)
            dense[columns], dense[self.columns] = own.data[cells], self.exact[i]
            weights[start:end] = dense.take(vectors.indices[start:end])
            dense[columns] = 0
        return with_values(vectors, vectors.data * weights)


class Community:
    def __init__(self, profiles: Profiles) -> None:
        self.profiles, self._n_terms = profiles, len(profiles.terms)
        self._idf = idf(document_frequency(profiles.counts), profiles.counts.shape[0])
        blocks = self._blocks(profiles.resources)
        self._scales = [(block.data @ block.data / block.shape[0] or 1) ** -0.5 for block in blocks]
        self.resources = resources = self._vectors(profiles.resources)

        self._exact = np.sort(np.argsort(-document_frequency(resources), kind="stable")[:EXACT])
        self._place = np.full(resources.shape[1], -1, np.int32)  # of each column among those
        self._place[self._exact] = np.arange(len(self._exact))
        common = resources[:, self._exact]
        gram = (common.T @ common).toarray() + RIDGE * np.eye(len(self._exact))
        self._inverse = np.linalg.inv(gram).astype(np.float32)
        squares = np.bincount(resources.indices, resources.data**2, resources.shape[1])
        self._diagonal = (1 / (squares + RIDGE)).astype(np.float32)
        self._diagonal[self._exact] = self._inverse.diagonal()

    def picks(self, candidates: Described, request: Request) -> Iterator[Picks]:
        """Shortlist through an index from columns to candidates, then match those exactly."""
        vectors = self._vectors(candidates)
        allowed = only_cells(vectors, per_cell(vectors, request.allowed))
        champions = max(CHAMPIONS, 10 * request.top)
        index = top_k(allowed.T.tocsr(), champions)
        sizes, peaks = np.diff(index.indptr), index.max(axis=1).toarray()
        best_known = np.argsort(-np.diff(vectors.indptr), kind="stable")
        best_known = best_known[request.allowed[best_known]]

        def pick(block: np.ndarray) -> Picks:
            users = request.users[block]
            weights = self.weights(users)
            rough = _strongest(weights.own, peaks, sizes, PROPOSALS * champions) @ index
            lists = [_shortlist(rough, row, request, i, best_known) for row, i in enumerate(block)]
            row, chosen = np.arange(len(users)).repeat(list(map(len, lists))), np.concatenate(lists)
            parts = weights.parts(vectors[chosen], row)
            held_row, held, held_out = self.profiles.held(users, candidates)
            left_out = self._left_out(held, self._vectors(held_out), held_row, weights)
            threshold, typical = calibrate(left_out, held_row, len(users), request.keep)
            match = parts.sum(axis=1)
            scores = score(match / threshold[row], match / typical[row])
            order = np.lexsort((chosen, -scores, row))
            best = order[np.arange(len(row)) - row.searchsorted(row) < request.top]
            why = reasons(parts[best], self._n_terms)
            return Picks(users[row[best]], chosen[best], scores[best], why)

        everyone = np.arange(len(request.users))
        blocks = np.split(everyone, everyone[BLOCK::BLOCK])
        # The blocks fill the cores, and BLAS's own threads would only spin between its products.
        with threadpool_limits(1, "blas") if len(blocks) > 1 else nullcontext():
            yield from parallel_map(pick, blocks)

    def weights(self, users: np.ndarray) -> Weights:
        votes = self.profiles.bookmarks[users]
        if (answers := self.profiles.answers) is not None:
            votes = (
                votes
                + with_values(answers, np.maximum(answers.data, MORE_VOTES * answers.data))[users]
            )
        sums = votes @ self.resources
        selves = self._n_terms + users
        sums = only_cells(sums, sums.indices != per_cell(sums, selves))
        common = np.flatnonzero(self._place[sums.indices] >= 0)
        cells = per_cell(sums, np.arange(len(users)))[common], self._place[sums.indices[common]]
        exact = np.zeros((len(users), len(self._exact)), np.float32)
        exact[cells] = sums.data[common]
        exact = exact @ self._inverse
        # A user's own column is y itself. This gives the solution without it (Steck's EASE).
        rows = np.flatnonzero(np.isin(selves, self._exact))
        own = self._exact.searchsorted(selves[rows])
        exact[rows] -= (exact[rows, own] / self._inverse[own, own])[:, None] * self._inverse[own]
        weights = weighted(sums, self._diagonal)
        weights.data[common] = exact[cells]
        return Weights(weights, exact, self._exact)

    def _left_out(
        self, held: np.ndarray, vectors: sp.csr_array, row: np.ndarray, weights: Weights
    ) -> np.ndarray:
        """The match of the bookmarks `held`, less what each added to its user's weights."""
        added = at_cells(self.resources[held], vectors) * self._diagonal[vectors.indices]
        return weights.parts(vectors, row).sum(axis=1) - row_sums(vectors, vectors.data * added)

    def _vectors(self, described: Described) -> sp.csr_array:
        blocks = zip(self._blocks(described), self._scales, strict=True)
        return sp.hstack([block * np.float32(scale) for block, scale in blocks], format="csr")

    def _blocks(self, described: Described) -> list[sp.csr_array]:
        """Terms and savers, each divided by the root of its length, so that popularity shows."""
        counts, savers = described.counts, described.savers
        unknown = idf(np.zeros(counts.shape[1] - self._n_terms), self.profiles.counts.shape[0])
        terms = weighted(damped(counts), np.append(self._idf, unknown))
        terms, savers = (
            scaled(block, np.maximum(row_sums(block, block.data**2), 1e-12) ** -0.25)
            for block in (terms, savers)
        )
        return [terms[:, : self._n_terms], savers]


def _strongest(own: sp.csr_array, peaks: np.ndarray, sizes: np.ndarray, most: int) -> sp.csr_array:
    """Each user's columns that can add most to a match, until they make `most` proposals."""
    strength, cost = abs(own.data) * peaks[own.indices], sizes[own.indices]
    keep = np.ones(own.nnz, bool)
    for start, end in pairwise(own.indptr):
        if cost[start:end].sum() > most:
            order = start + np.argsort(-strength[start:end])
            keep[order[cost[order].cumsum() > most]] = False
    return only_cells(own, keep)


def _shortlist(
    rough: sp.csr_array, row: int, request: Request, i: int, best_known: np.ndarray
) -> np.ndarray:
    """A user's likeliest candidates, filled up with the best known if too few match."""
    cells, wanted = slice(*rough.indptr[row : row + 2]), 2 * request.top + SPARE
    found, match = rough.indices[cells], rough.data[cells]
    enough = wanted + request.excluded.indptr[i + 1] - request.excluded.indptr[i]
    if len(found) > enough:
        best = np.argpartition(match, -enough)[-enough:]
        found, match = found[best], match[best]
    is_open = request.open_to(i, found)
    found, match = found[is_open], match[is_open]
    if len(found) >= wanted:
        return found[np.argpartition(match, -wanted)[-wanted:]]
    first = best_known[:enough]
    return np.union1d(found, first[request.open_to(i, first)][:wanted])
