"""Estimators that reduce many classes to problems of two."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np
from sklearn.base import clone

from tagshelf.core.errors import InputError
from tagshelf.svm.binary import BinarySVM
from tagshelf.svm.estimator import Examples, LinearClassifier
from tagshelf.svm.linear import LinearModel

MAX_BYTES = 8 << 30  # of one-against-one weights, which grow with the square of the classes


class Reduction(LinearClassifier):
    """`estimator` is a `BinarySVM`, the default, or a `TransductiveSVM`."""

    def __init__(self, estimator: BinarySVM | None = None) -> None:
        self.estimator = estimator

    def _hyperplanes(
        self, problems: Iterable[Examples], count: int, n_features: int
    ) -> tuple[np.ndarray, np.ndarray]:
        svm = BinarySVM() if self.estimator is None else clone(self.estimator)
        if not isinstance(svm, BinarySVM):
            raise InputError(f"estimator must be a BinarySVM or a TransductiveSVM, not {svm!r}.")
        weights, intercepts = np.empty((n_features, count), np.float32), np.empty(count, np.float32)
        for plane, examples in enumerate(problems):
            solved = svm._solve(examples)
            svm._record(solved.iterations, solved.converged)
            weights[:, plane], intercepts[plane] = solved.weights, solved.bias
        return weights, intercepts


class OneAgainstAll(Reduction):
    """One binary SVM for each class, against the rest. The largest margin wins."""

    def _learn(self, examples: Examples) -> LinearModel:
        k = examples.n_classes
        problems = (replace(examples, y=examples.y == c, n_classes=2) for c in range(k))
        return LinearModel(*self._hyperplanes(problems, k, examples.X.shape[1]))


class OneAgainstOne(Reduction):
    """One binary SVM for each pair of classes, each given the whole unlabelled pool.

    The most votes win; ties go to the larger sum of signed margins, then to the first class.
    """

    def _learn(self, examples: Examples) -> LinearModel:
        pairs = np.array(list(combinations(range(examples.n_classes), 2)))
        n_features = examples.X.shape[1]
        if (size := 4 * len(pairs) * n_features) > MAX_BYTES:
            raise InputError(
                f"One-against-one on {examples.n_classes} classes and {n_features:,} features "
                f"needs {size / 2**30:.1f} GB of weights, and the limit is {MAX_BYTES >> 30} GB. "
                "Use fewer classes or features, or another method."
            )
        problems = (_between(examples, *pair) for pair in pairs)
        weights, intercepts = self._hyperplanes(problems, len(pairs), n_features)
        if len(pairs) == 1:
            return LinearModel.binary(weights[:, 0], intercepts[0])
        return LinearModel(weights, intercepts, pairs)


def _between(examples: Examples, negative: int, positive: int) -> Examples:
    rows = np.flatnonzero((examples.y == negative) | (examples.y == positive))
    y = examples.y[rows] == positive
    return Examples(examples.X[rows], y, 2, examples.weights[rows], examples.unlabelled)
