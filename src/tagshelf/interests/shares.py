"""The default method: picks for the members of a site, or for a lone reader."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.core.threads import spread
from tagshelf.features.weighting import only_cells, per_cell, with_values
from tagshelf.interests.descriptions import capped
from tagshelf.interests.method import THRESHOLD, Candidates, Picks, Request
from tagshelf.interests.profiles import Profiles
from tagshelf.interests.scoring import Scoring, Sums

SIMILAR_READERS = "saved by similar readers"
CHAMPIONS = 1000  # candidates that one term may propose, so that a user's work is bounded
BLOCK_CELLS, BLOCK_USERS = 1 << 23, 128
REPEAT = 0.2  # a term's k-th use down a lone reader's list counts k ** -REPEAT
STRAY = 2  # an interest of about this many bookmarks has half a vote


@dataclass(frozen=True)
class Shares:
    profiles: Profiles

    @cached_property
    def reasons(self) -> pl.Series:
        return pl.Series([*self.profiles.spellings, SIMILAR_READERS])

    def content(self) -> dict[str, Any]:
        return {field.name: getattr(self.profiles, field.name) for field in fields(Profiles)}

    def picks(self, candidates: Candidates, request: Request) -> Iterator[Picks]:
        return picks(Scoring(self.profiles, *self.profiles.describe(candidates)), request)


def picks(scoring: Scoring, request: Request) -> Iterator[Picks]:
    """Each user's picks among the candidates of `scoring`."""
    everyone = np.arange(len(request.users))
    if scoring.profiles.alone:
        return (_for_lone_reader(scoring, request, i) for i in everyone)
    vectors = scoring.candidates
    allowed = only_cells(vectors, per_cell(vectors, request.allowed))
    index = capped(allowed.T.tocsr(), max(CHAMPIONS, 10 * request.top))
    by_prior = np.argsort(-scoring.prior, kind="stable")
    size = int(np.clip(BLOCK_CELLS // vectors.shape[1], 1, BLOCK_USERS))
    blocks = np.split(everyone, everyone[size::size])
    return spread(lambda block: _for_members(scoring, request, block, index, by_prior), blocks)


def _for_members(
    scoring: Scoring, request: Request, block: np.ndarray, index: sp.csr_array, by_prior: np.ndarray
) -> Picks:
    """Shortlist through the `index` from terms to candidates, then match those exactly."""
    users, wanted = request.users[block], 2 * request.top
    added = scoring.profiles.bookmarks[users] @ scoring.profiles.resources
    rough = with_values(added, scoring.weights(added.data, added.data, added.indices)) @ index

    def shortlist(row: int, i: int) -> np.ndarray:
        cells = slice(*rough.indptr[row : row + 2])
        is_open = request.open_to(i, rough.indices[cells])
        found, match = rough.indices[cells][is_open], rough.data[cells][is_open]
        if len(found) >= wanted:
            return found[match >= np.partition(match, -wanted)[-wanted]]
        return np.union1d(found, by_prior[request.open_to(i, by_prior)][:wanted])

    lists = [shortlist(row, i) for row, i in enumerate(block)]
    row, candidate = np.arange(len(users)).repeat(list(map(len, lists))), np.concatenate(lists)
    dense = added.toarray()
    sums = Sums(users, dense, dense)
    parts = scoring.parts(scoring.candidates[candidate], row, sums)
    threshold, typical = scoring.thresholds(sums, request.keep)
    match = parts.sum(axis=1)
    score = _score(match / threshold[row], match / typical[row], scoring.prior[candidate])
    return Picks(users[row], candidate, score, _reasons(parts, scoring.profiles))


def _for_lone_reader(scoring: Scoring, request: Request, i: int) -> Picks:
    """Every interest is let in on equal terms; then the large ones lead, but do not crowd."""
    profiles, users = scoring.profiles, request.users[i : i + 1]
    saved = profiles.bookmarks[users].toarray()
    plain = saved @ profiles.resources
    # The more of a reader's bookmarks resemble one, the smaller its vote.
    resembling = profiles.resources[:, : len(profiles.terms)] @ plain[0, : len(profiles.terms)]
    votes = saved[0] / (resembling + STRAY)
    by_size = Sums(users, plain, plain)
    equally = Sums(users, plain, votes[None] @ profiles.resources, votes)

    everything = np.arange(len(scoring.prior))
    candidate = everything[request.open_to(i, everything)]
    vectors, row = scoring.candidates[candidate], np.zeros(len(candidate), int)
    threshold, _ = scoring.thresholds(equally, request.keep)
    _, typical = scoring.thresholds(by_size, request.keep)
    margin = scoring.parts(vectors, row, equally).sum(axis=1) / threshold
    parts = scoring.parts(vectors, row, by_size)
    score = _score(margin, _discounted(parts) / typical, scoring.prior[candidate])
    return Picks(users[row], candidate, score, _reasons(parts, profiles))


def _discounted(parts: sp.csr_array) -> np.ndarray:
    """Each row's sum, with a term counting for less the more often better rows have it."""
    order = np.argsort(-parts.sum(axis=1), kind="stable")
    by_term = parts[order].T.tocsr()
    use = 1 + np.arange(by_term.nnz) - per_cell(by_term, by_term.indptr[:-1])
    return np.bincount(order[by_term.indices], by_term.data * use**-REPEAT, len(order))


def _score(margin: np.ndarray, strength: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Under the threshold, how near a match came; over it, its strength. The prior breaks ties."""
    over = THRESHOLD + (1 - THRESHOLD) * strength / (1 + strength)
    return np.where(margin >= 1, over, THRESHOLD * margin) + 1e-12 * prior


def _reasons(parts: sp.csr_array, profiles: Profiles) -> sp.csr_array:
    """The savers become one reason, so that none is named."""
    readers = sp.csr_array(parts[:, len(profiles.terms) :].sum(axis=1)[:, None])
    return sp.hstack([parts[:, : len(profiles.terms)], readers], format="csr")
