"""A trained committee, applied with NumPy and SciPy alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from tagshelf.classify.members import Member
from tagshelf.classify.votes import equal_vote
from tagshelf.features.block import UNKNOWN, Cells
from tagshelf.features.space import Space
from tagshelf.features.weighting import per_cell


@dataclass
class Committee:
    weights: sp.csr_array  # the space's features by all members' hyperplanes, side by side
    members: list[Member]  # without their weights
    votes: np.ndarray  # kinds of evidence by members
    by_batch: bool = False  # the thesis's literal rule, under which answers depend on the batch

    @classmethod
    def of(
        cls, members: list[Member], votes: np.ndarray, space: Space, by_batch: bool
    ) -> "Committee":
        columns = [
            sp.vstack(
                [
                    sp.csr_array(
                        member.weights.get(name, (len(block.terms), len(member.intercepts))),
                        dtype=np.float32,
                    )
                    for name, block in space.blocks.items()
                ],
                format="csr",
            )
            for member in members
        ]
        bare = [Member({}, member.intercepts, member.planes, member.pairs) for member in members]
        return cls(sp.hstack(columns, format="csr"), bare, votes.astype(np.float32), by_batch)

    def weights_for(self, features: np.ndarray, kind: int) -> sp.csr_array:
        """Features by classes: what each adds to a margin, all members' votes counted."""
        return self.weights[features] @ self._mixes[kind][0]

    def judge(
        self, cells: dict[str, Cells], space: Space, kinds: np.ndarray, explain: bool
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Margins by resource and class, and what each cell added to its resource's best class."""
        X, features = _joined(cells, space)
        margins = np.empty((len(kinds), len(self.members[0].planes)), np.float32)
        added = {name: np.zeros(block.nnz, np.float32) for name, block in X.items() if explain}
        linear = not self.by_batch and all(
            member.pairs is None and member.planes.min() >= 0 for member in self.members
        )
        if not linear:
            margins[:] = self._one_by_one(X, features, kinds)
        for kind in set(kinds.tolist()):
            weights = np.zeros((len(features) + 1, margins.shape[1]), np.float32)  # last: unknown
            self.weights_for(features, kind).toarray(out=weights[:-1])
            rows = kinds == kind
            if linear:
                sums = sum(
                    (block @ weights for block in X.values() if block.nnz), self._mixes[kind][1]
                )
                np.copyto(margins, sums, where=rows[:, None])
            if explain:
                best, usual = margins.argmax(axis=1), weights.mean(axis=1)
                for name, block in X.items():
                    lead = weights[block.indices, per_cell(block, best)] - usual[block.indices]
                    np.copyto(added[name], block.data * lead, where=per_cell(block, rows))
        return margins, added

    def _one_by_one(
        self, X: dict[str, sp.csr_array], features: np.ndarray, kinds: np.ndarray
    ) -> np.ndarray:
        sides = sum(block[:, :-1] for block in X.values()) @ self.weights[features]
        total, start = np.zeros((len(kinds), len(self.members[0].planes))), 0
        for member, votes in zip(self.members, self.votes.T, strict=True):
            stop = start + len(member.intercepts)
            margins = member.decide(sides[:, start:stop].toarray())
            total += margins * (equal_vote(margins) if self.by_batch else votes[kinds, None])
            start = stop
        return total

    @cached_property
    def met(self) -> np.ndarray:
        """Whether some filed resource had each feature."""
        return np.diff(self.weights.indptr) > 0

    @cached_property
    def _mixes(self) -> list[tuple[sp.csr_array, np.ndarray]]:
        """For each kind of evidence, hyperplanes by classes and the classes' intercepts."""
        spreads = [member.spread() for member in self.members]
        intercepts = np.concatenate([member.intercepts for member in self.members])
        mixes = [
            sp.vstack(
                [vote * spread for vote, spread in zip(votes, spreads, strict=True)], format="csr"
            )
            for votes in self.votes
        ]
        return [(mix, intercepts @ mix) for mix in mixes]

    def state(self) -> dict[str, Any]:
        return {
            "weights": [self.weights.data, self.weights.indices, self.weights.indptr],
            "members": [vars(member) for member in self.members],
            "votes": self.votes,
            "by_batch": self.by_batch,
        }

    @classmethod
    def restore(cls, state: dict[str, Any], space: Space) -> "Committee":
        members = [Member(**member) for member in state["members"]]
        shape = space.width, sum(len(member.intercepts) for member in members)
        weights = sp.csr_array(tuple(state["weights"]), shape)
        weights.check_format()  # SciPy trusts indices, and a wrong one would crash it
        return cls(weights, members, state["votes"], state["by_batch"])


def _joined(cells: dict[str, Cells], space: Space) -> tuple[dict[str, sp.csr_array], np.ndarray]:
    """The known features that occur, and each block's values over them and one unknown column."""
    known = {name: np.flatnonzero(block.features != UNKNOWN) for name, block in cells.items()}
    features = np.concatenate(
        [cells[name].features[terms] + space.spans[name].start for name, terms in known.items()]
    )
    X, start = {}, 0
    for name, terms in known.items():
        values = cells[name].values
        column = np.full(values.shape[1], len(features), np.int32)
        column[terms] = np.arange(start, start := start + len(terms))
        X[name] = sp.csr_array(
            (values.data, column[values.indices], values.indptr),
            (values.shape[0], len(features) + 1),
        )
    return X, features
