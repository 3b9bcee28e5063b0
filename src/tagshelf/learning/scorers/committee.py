"""A model's linear scorers, added up under their votes so that they cost as much as one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from tagshelf.features.block import UNKNOWN
from tagshelf.features.space import Features
from tagshelf.features.weighting import per_cell
from tagshelf.learning.scorers.base import Problem
from tagshelf.learning.scorers.linear import LinearScorer
from tagshelf.learning.scorers.weights import Weights
from tagshelf.learning.voting import equal_vote

LEAST_ROOM = 4_000_000  # dense weights; a small model is then quick for one resource too


@dataclass
class Committee:
    """`kinds` gives each resource's kind of evidence (see `Coverage`), which has its own votes."""

    weights: sp.csr_array  # (the space's features, all members' hyperplanes side by side)
    members: list[LinearScorer]  # without their weights
    votes: np.ndarray  # (kinds, members)
    met: np.ndarray  # (features,): whether some labelled resource had it
    by_batch: bool = False  # the thesis's literal rule, under which answers depend on the batch

    def __post_init__(self) -> None:
        if len(self.met) != self.weights.shape[0]:
            raise ValueError("its terms and weights do not match")
        self._sums: dict[int, _WeightedSum] = {}

    @classmethod
    def of(
        cls, members: list[LinearScorer], votes: np.ndarray, problem: Problem, by_batch: bool
    ) -> "Committee":
        def column(member: LinearScorer) -> sp.csr_array:
            blocks = (
                member.weights.get(name, (len(block.terms), len(member.intercepts)))
                for name, block in problem.space.blocks.items()
            )
            return sp.vstack([sp.csr_array(b, dtype=np.float32) for b in blocks], format="csr")

        weights = sp.hstack(list(map(column, members)), format="csr")
        bare = [LinearScorer({}, m.intercepts, m.planes, m.pairs) for m in members]
        met = np.concatenate(list(problem.met(np.ones(len(problem.rows), bool)).values()))
        met |= np.diff(weights.indptr) > 0  # a semi-supervised SVM also learns from its pool
        return cls(weights, bare, votes.astype(np.float32), met, by_batch)

    def decision_function(self, features: Features, kinds: np.ndarray) -> np.ndarray:
        """(resources, labelled classes)"""
        if self.by_batch or any(member.pairs is not None for member in self.members):
            return self._one_by_one(features, kinds)
        rows, numbers, values = map(np.concatenate, zip(*_cells(features).values(), strict=True))
        margins = np.empty((len(kinds), len(self.members[0].planes)), np.float32)
        for kind in set(kinds.tolist()):
            own = kinds == kind
            kept = numbers if own.all() else np.where(own[rows], numbers, UNKNOWN)
            margins[own] = self._sum(kind).margins(rows, kept, values, len(kinds))[own]
        return margins

    def explain(
        self, features: Features, kinds: np.ndarray, classes: np.ndarray
    ) -> dict[str, np.ndarray]:
        """By block: what each nonzero added to its resource's class, over the average class."""
        credit: dict[str, np.ndarray] = {}
        labelled = classes < len(self.members[0].planes)
        for name, (rows, numbers, values) in _cells(features).items():
            if not len(values):
                continue
            credit[name] = np.zeros(len(values), np.float32)
            for kind in set(kinds.tolist()):
                own = np.flatnonzero((labelled & (kinds == kind))[rows] & (numbers != UNKNOWN))
                lead = self._sum(kind).lead(numbers[own], classes[rows[own]])
                credit[name][own] = values[own] * lead
        return credit

    def weights_at(self, features: np.ndarray, classes: np.ndarray, kind: int) -> np.ndarray:
        """What each feature adds to the margin of its class, all members' votes counted."""
        return self._sum(kind).at(features, classes)

    def _one_by_one(self, features: Features, kinds: np.ndarray) -> np.ndarray:
        """For members that do not add up to one linear model."""
        sums = sp.hstack(list(features.vectors.values()), format="csr") @ self.weights
        total, start = np.zeros((len(kinds), len(self.members[0].planes))), 0
        for member, votes in zip(self.members, self.votes.T, strict=True):
            stop = start + len(member.intercepts)
            margins = member.by_class(sums[:, start:stop].toarray())
            total += margins * (equal_vote(margins) if self.by_batch else votes[kinds, None])
            start = stop
        return total

    def _sum(self, kind: int) -> "_WeightedSum":
        if kind not in self._sums:
            self._sums[kind] = _WeightedSum(self.weights, self.members, self.votes[kind])
        return self._sums[kind]

    def state(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("weights", "votes", "met", "by_batch")}
        return own | {"members": [member.state() for member in self.members]}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Committee":
        members = list(map(LinearScorer.restore, state["members"]))
        return cls(state["weights"], members, state["votes"], state["met"], state["by_batch"])


class _WeightedSum:
    """The members added up under one set of votes.

    It has a column for each class, and after those one for each ancestor that a member learned:
    to repeat an ancestor's weights for every class below it would take far more room.
    """

    def __init__(self, weights: sp.csr_array, members: list[LinearScorer], votes: np.ndarray):
        incidence = [vote * member.incidence() for vote, member in zip(votes, members, strict=True)]
        by_class = sp.vstack(incidence, format="csr")  # (hyperplanes, classes)
        width = by_class.shape[1]
        self._intercepts = np.concatenate([member.intercepts for member in members]) @ by_class
        self._mean = weights @ by_class.mean(axis=1).astype(np.float32)
        self._ancestors: list[np.ndarray] = []  # for each such member, each class's column
        for i, member in enumerate(members):
            planes = len(member.intercepts)
            if member.pairs is None and planes < by_class.shape[1] and member.planes.min() >= 0:
                incidence[i] = votes[i] * sp.eye_array(planes, width + planes, k=width, dtype="f4")
                self._ancestors.append(width + member.planes)
                width += planes
        parts = [sp.csr_array(part) for part in incidence]
        for part in parts:
            part.resize(part.shape[0], width)
        self._weights = Weights(weights @ sp.vstack(parts, format="csr"), LEAST_ROOM)

    def margins(
        self, rows: np.ndarray, features: np.ndarray, values: np.ndarray, height: int
    ) -> np.ndarray:
        sums = self._weights.times(rows, features, values, height)
        own = sums[:, : len(self._intercepts)] + self._intercepts
        return np.asarray(sum((sums.take(columns, 1) for columns in self._ancestors), own))

    def at(self, features: np.ndarray, classes: np.ndarray) -> np.ndarray:
        above = (self._weights.at(features, columns[classes]) for columns in self._ancestors)
        return np.asarray(sum(above, self._weights.at(features, classes)))

    def lead(self, features: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Over the average class."""
        return np.asarray(self.at(features, classes) - self._mean[features])


def _cells(features: Features) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """By block, each nonzero's resource, its feature in the space or UNKNOWN, and its value."""
    cells, resources = {}, np.arange(len(features), dtype=np.int32)
    for name, block in features.nonzeros.items():
        numbers = block.features + features.space.spans[name].start
        numbers[block.features == UNKNOWN] = UNKNOWN
        values = block.values
        cells[name] = per_cell(values, resources), numbers[values.indices], values.data
    return cells
