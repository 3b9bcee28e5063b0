"""Going by the descriptions alone, for resources that the labels say nothing about.

Someone who has filed only their cookbooks has taught the scorers that everything is a cookbook, and
validation agrees. The descriptions know better. How much probability they give to the labelled
classes shows whether a resource lies within the labels' reach.
"""

from dataclasses import dataclass

import numpy as np

from tagshelf.learning.novelty import MANY_CLASSES
from tagshelf.learning.scorers.base import Problem

# Quantiles of that probability among held-out resources: under the first, the labels have no say;
# under the second, a precision trusts them less.
QUANTILES = 0.03, 0.25
NARROW_QUANTILES = 0.15, 0.8  # where the labels lie in a few classes of a large scheme


@dataclass
class Fallback:
    least: float
    usual: float

    @classmethod
    def fit(cls, problem: Problem, held_out: np.ndarray) -> "Fallback":
        """From the `reach` of each held-out resource."""
        if not len(held_out):
            return cls(0.5, 0.5)
        narrow = len(problem.labels.classes) < min(MANY_CLASSES, len(problem.classes) / 3)
        quantiles = NARROW_QUANTILES if narrow else QUANTILES
        return cls(*np.quantile(held_out, quantiles).tolist())

    def judge(self, margins: np.ndarray, n_labelled: int) -> tuple[np.ndarray, np.ndarray]:
        """From the descriptions' margins: which resources are out of reach, and their trust."""
        own = reach(margins, np.ones(n_labelled, bool))
        return own < self.least, np.minimum(own / max(self.usual, 1e-9), 1)


def reach(margins: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The softmax's sum over the labelled classes, which come first."""
    odds = np.exp(margins - margins.max(axis=1, keepdims=True))
    return np.asarray((odds[:, : len(labelled)] * labelled).sum(axis=1) / odds.sum(axis=1))
