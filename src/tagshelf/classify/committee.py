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

    def weights_for(self, features: np.ndarray, kind: int) -> np.ndarray:
        """Features by classes: what each adds to a margin, all members' votes counted."""
        return self._ballots[kind].weights(features)

    def judge(
        self, cells: dict[str, Cells], space: Space, kinds: np.ndarray, explain: bool
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Margins by resource and class, and what each cell added to its resource's best class."""
        blocks = {
            name: (
                block.values,
                np.where(
                    block.features == UNKNOWN, UNKNOWN, block.features + space.spans[name].start
                ),
            )
            for name, block in cells.items()
            if block.values.nnz
        }
        margins = np.empty((len(kinds), len(self.members[0].planes)), np.float32)
        added = {
            name: np.zeros(values.nnz, np.float32)
            for name, (values, _) in blocks.items()
            if explain
        }
        if not self._linear:
            margins[:] = self._one_by_one(cells, space, kinds)
        for kind in set(kinds.tolist()):
            rows = kinds == kind
            weights = {
                name: self.weights_for(features, kind) for name, (_, features) in blocks.items()
            }
            if self._linear:
                sums = (values @ weights[name] for name, (values, _) in blocks.items())
                np.copyto(margins, sum(sums, self._ballots[kind].intercepts), where=rows[:, None])
            if not explain:
                continue
            best = margins.argmax(axis=1)
            for name, amounts in added.items():
                values, own = blocks[name][0], weights[name]
                lead = own[values.indices, per_cell(values, best)]
                lead -= own.mean(axis=1)[values.indices]
                np.copyto(amounts, values.data * lead, where=per_cell(values, rows))
        return margins, added

    def _one_by_one(self, cells: dict[str, Cells], space: Space, kinds: np.ndarray) -> np.ndarray:
        sides = sp.hstack(list(space.matrices(cells).values()), format="csr") @ self.weights
        total, start = np.zeros((len(kinds), len(self.members[0].planes))), 0
        for member, votes in zip(self.members, self.votes.T, strict=True):
            stop = start + len(member.intercepts)
            margins = member.decide(sides[:, start:stop].toarray())
            total += margins * (equal_vote(margins) if self.by_batch else votes[kinds, None])
            start = stop
        return total

    @cached_property
    def _linear(self) -> bool:
        """Whether the members add up to one linear model."""
        return not self.by_batch and all(
            m.pairs is None and m.planes.min() >= 0 for m in self.members
        )

    @cached_property
    def met(self) -> np.ndarray:
        """Whether some filed resource had each feature."""
        return np.diff(self.weights.indptr) > 0

    @cached_property
    def _ballots(self) -> list["_Ballot"]:
        return [_Ballot(self, votes) for votes in self.votes]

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


class _Ballot:
    """The members added up under one set of votes, each feature when it first occurs."""

    def __init__(self, committee: Committee, votes: np.ndarray) -> None:
        members, self._apart = committee.members, committee.weights
        spreads = [vote * member.spread() for vote, member in zip(votes, members, strict=True)]
        self._mix = sp.vstack(spreads, format="csr")  # hyperplanes by classes
        self.intercepts = np.concatenate([member.intercepts for member in members]) @ self._mix
        # Memory is only taken as rows are filled. The last row, all zeros, is UNKNOWN's.
        self._sums = np.zeros((self._apart.shape[0] + 1, self._mix.shape[1]), np.float32)
        self._pending = np.append(committee.met, False)

    def weights(self, features: np.ndarray) -> np.ndarray:
        if len(new := features[self._pending[features]]):
            self._sums[new] = (self._apart[new] @ self._mix).toarray()
            self._pending[new] = False  # only now, for another thread may be reading
        return self._sums.take(features, axis=0)
