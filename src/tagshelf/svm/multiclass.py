"""Estimators that learn all classes at once."""

import numpy as np

from tagshelf.svm.crammer_singer import Solution, solve
from tagshelf.svm.estimator import SVM, Examples
from tagshelf.svm.linear import LinearModel


class MulticlassSVM(SVM):
    """The Crammer-Singer SVM, without bias: Zubiaga's 1-step-mSVM.

    With `warm_start`, a fit begins from the previous one if there are as many rows and classes.
    That saves time when they are the same rows, and leads to the same optimum either way.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        tol: float = 0.1,
        max_iter: int = 1000,
        seed: int = 0,
        warm_start: bool = False,
    ) -> None:
        super().__init__(C, tol=tol, max_iter=max_iter, seed=seed)
        self.warm_start = warm_start

    def _learn(self, examples: Examples) -> LinearModel:
        options, y, k = self._options(), examples.y, examples.n_classes
        start = getattr(self, "_start", None) if self.warm_start else None
        if start is not None and start.dual.shape != (len(y), k):
            start = None
        solution = solve(examples.X, y, k, self.C * examples.weights, start=start, **options)
        self._start = solution if self.warm_start else None
        self._record(solution.iterations, solution.converged)
        return _model(solution)


class SelfTrainingSVM(SVM):
    """Zubiaga's 2-steps-mSVM: fit, label the whole unlabelled pool, and fit once more on both."""

    def _learn(self, examples: Examples) -> LinearModel:
        options, k, pool = self._options(), examples.n_classes, slice(len(examples.y), None)
        X, y, weights = examples.with_pool()
        solution = solve(X, y, k, self.C * weights, **options)
        if examples.unlabelled.shape[0]:
            y[pool] = _model(solution).margins(examples.unlabelled).argmax(axis=1)
            weights[pool] = 1
            solution = solve(X, y, k, self.C * weights, start=solution, **options)
        self._record(solution.iterations, solution.converged)
        return _model(solution)


def _model(solution: Solution) -> LinearModel:
    return LinearModel(solution.weights, np.zeros(solution.weights.shape[1], np.float32))
