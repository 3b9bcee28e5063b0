"""What the learners made of resources that they had not learned from."""

from dataclasses import dataclass, replace

import numpy as np

from tagshelf.learning.calibration import shortlist
from tagshelf.learning.coverage import Coverage

ENOUGH = 300  # real resources in a stratum, beyond which no ablated ones are added
FEWEST = 10  # to learn anything about a stratum from


@dataclass
class HeldOut:
    """A row for each held-out resource, and for each of its ablations."""

    candidates: np.ndarray  # (rows, candidates): the classes that have a chance, in order
    margins: np.ndarray  # (learners, rows, candidates)
    recognised: np.ndarray  # (learners, rows)
    right: np.ndarray  # (rows, candidates): whether the resource has the class
    reach: np.ndarray  # see `Fallback`
    coverage: Coverage
    resources: np.ndarray  # each row's place among the labelled resources
    real: np.ndarray  # not ablated
    thinned: np.ndarray

    @classmethod
    def joined(cls, parts: list["HeldOut"], learners: int, candidates: int) -> "HeldOut":
        def column(name: str, shape: tuple[int, ...], dtype: type) -> np.ndarray:
            own = [getattr(part, name) for part in parts]
            return np.concatenate([np.zeros(shape, dtype), *own], axis=shape.index(0))

        return cls(
            column("candidates", (0, candidates), int),
            column("margins", (learners, 0, candidates), np.float32),
            column("recognised", (learners, 0), bool),
            column("right", (0, candidates), bool),
            column("reach", (0,), float),
            Coverage.joined(part.coverage for part in parts),
            column("resources", (0,), int),
            column("real", (0,), bool),
            column("thinned", (0,), bool),
        )

    @property
    def known(self) -> np.ndarray:
        return np.asarray((self.coverage.familiar > 0) | self.recognised.any(axis=0))

    def of_learners(self, kept: np.ndarray) -> "HeldOut":
        return replace(self, margins=self.margins[kept], recognised=self.recognised[kept])

    def rows_like(self, *wanted: np.ndarray) -> np.ndarray:
        """The first of these masks that holds enough rows to learn from; real ones if possible."""
        known = self.known
        # A small minority, such as the few that nobody tagged, is no fair sample of its kind.
        enough = max(ENOUGH, int(self.real.sum()) // 4)
        for choice in wanted:
            if np.count_nonzero(choice & known & self.real) >= enough:
                return np.flatnonzero(choice & known & self.real)
            if np.count_nonzero(choice & known) >= FEWEST:
                return np.flatnonzero(choice & known)
        return np.flatnonzero(known & self.real)

    def of_kind(self, kind: int) -> np.ndarray:
        return self.rows_like(~self.thinned & (self.coverage.kind == kind))

    def summed(self, votes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(rows, candidates), under `votes` (kinds, learners)."""
        own = votes[self.coverage.kind[rows]].astype(np.float32)
        return np.asarray(sum(m[rows] * own[:, [i]] for i, m in enumerate(self.margins)))

    def shortlist(self, votes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """These rows' likeliest classes under `votes`, their margins, and which are right."""
        places, margins = shortlist(self.summed(votes, rows))
        own = rows[:, None], places
        return self.candidates[own], margins, self.right[own]

    def soft_accuracy(self, votes: np.ndarray) -> float:
        """The mean softmax of the right classes, which chance moves less than the share right."""
        rows = np.flatnonzero(self.real)
        margins = self.summed(votes, rows)
        odds = np.exp(margins - margins.max(axis=1, keepdims=True))
        return float(np.mean((odds * self.right[rows]).sum(axis=1) / odds.sum(axis=1)))
