"""Filing only as deep as a promised precision allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagshelf.classify.labels import ancestors
from tagshelf.taxonomy import Category

LEFT = -1  # for review


class Tree:
    """The classes with their ancestors. A step goes one level up from a class."""

    def __init__(self, classes: Sequence[Category]) -> None:
        self.depths = np.array([len(path) for path in classes])
        self.steps = int(self.depths.max())
        self._ancestors = np.stack([ancestors(classes, level) for level in range(self.steps + 1)])

    def climb(self, classes: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """For each shortlist and step, the amount that lies under its best class's ancestor."""
        ladder = np.zeros((len(classes), self.steps))
        ladder[:, 0] = amounts[:, 0]
        for step in range(1, self.steps):
            level = self.depths[classes[:, :1]] - step
            under = self._ancestors[np.maximum(level, 0), classes]
            ladder[:, step] = (amounts * ((under == under[:, :1]) & (level > 0))).sum(axis=1)
        return ladder


@dataclass
class TrackRecord:
    """Held-out answers at each step: how sure they were, and whether they were right."""

    confidence: np.ndarray
    right: np.ndarray

    def thresholds(self, precision: float) -> np.ndarray:
        """The confidence needed at each step, so that the answers given there keep `precision`.

        Sure answers make up for less sure ones, but only so far: at 0.9, none under 0.66 is given.
        """
        thresholds = np.full(self.confidence.shape[1], np.inf)
        waiting = np.ones(len(self.confidence), bool)
        fewest = round(2 / (1 - precision))  # a shorter run of right answers may be luck
        for step, (confidence, right) in enumerate(
            zip(self.confidence.T, self.right.T, strict=True)
        ):
            rows = np.flatnonzero(waiting & (confidence >= max(precision**4, 1e-9)))
            rows = rows[np.argsort(-confidence[rows], kind="stable")]
            given = np.arange(1, len(rows) + 1)
            # Both the record, with one more miss for luck, and the calibration must agree.
            held = (right[rows].cumsum() >= precision * (given + 1)) & (given >= fewest)
            held &= confidence[rows].cumsum() >= precision * given
            held &= np.diff(confidence[rows], append=0) < 0  # no threshold parts equals
            if held.any():
                thresholds[step] = confidence[rows[held][-1]]
            # An answer that is sure enough by itself needs only a fair record of others like it.
            sure = rows[confidence[rows] >= precision]
            if len(sure) >= fewest and right[sure].mean() >= precision:
                thresholds[step] = min(thresholds[step], precision)
            waiting &= confidence < thresholds[step]
        return thresholds


def steps_back(ladder: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The first step at which each answer is sure enough, or LEFT."""
    sure = ladder >= thresholds
    return np.where(sure.any(axis=1), sure.argmax(axis=1), LEFT)
