"""What any of the SVMs has learned, in a form that needs only NumPy and SciPy to apply."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Hyperplanes, one for each class or one for each pair of classes.

    `vars(model)` is fit for saving, and `LinearModel(**saved)` restores it.
    """

    weights: np.ndarray  # (features, hyperplanes)
    intercepts: np.ndarray  # (hyperplanes,)
    pairs: np.ndarray | None = None  # (hyperplanes, 2): the negative class, then the positive

    def __post_init__(self) -> None:
        _, planes = self.weights.shape
        if self.intercepts.shape != (planes,):
            raise ValueError(f"{planes} hyperplanes need {planes} intercepts.")
        if self.pairs is not None and self.pairs.shape != (planes, 2):
            raise ValueError(f"{planes} hyperplanes need {planes} pairs of classes.")

    @classmethod
    def binary(cls, weights: np.ndarray, bias: float) -> "LinearModel":
        """Two classes whose margins differ by `weights.x + bias`."""
        halves = np.array([-0.5, 0.5], np.float32)
        return cls(np.outer(weights, halves), np.float32(bias) * halves)

    @property
    def n_classes(self) -> int:
        return len(self.intercepts) if self.pairs is None else int(self.pairs.max()) + 1

    def margins(self, X: sp.csr_matrix) -> np.ndarray:
        """A score for each row and class; the first of the highest is the prediction.

        With pairs, the score is the class's votes plus a fraction that grows with its summed
        signed margins, which breaks ties.
        """
        if self.pairs is None:
            return np.asarray(X @ self.weights + self.intercepts)
        ballots = sp.eye_array(self.n_classes, format="csr")
        negative, positive = ballots[self.pairs[:, 0]], ballots[self.pairs[:, 1]]
        scores = np.empty((X.shape[0], self.n_classes))
        step = max(1, 2**22 // len(self.pairs))  # 250 classes have 31,125 pairs: bound the memory
        for at in range(0, X.shape[0], step):
            sides = X[at : at + step] @ self.weights + self.intercepts
            votes = (sides > 0) @ positive + (sides <= 0) @ negative
            sums = sides @ (positive - negative)
            scores[at : at + step] = votes + sums / (3 * (np.abs(sums) + 1))
        return scores
