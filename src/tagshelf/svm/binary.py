"""Estimators for two classes."""

import numpy as np
from sklearn.utils import Tags

from tagshelf.core.errors import InputError
from tagshelf.svm.estimator import SVM, Examples
from tagshelf.svm.hinge import Hinge
from tagshelf.svm.linear import LinearModel
from tagshelf.svm.transduction import transduce


class BinarySVM(SVM):
    """The soft-margin SVM, with hinge loss and a bias that is not penalised."""

    def _learn(self, examples: Examples) -> LinearModel:
        if examples.n_classes > 2:
            raise InputError(
                f"Only binary classification is supported. For {examples.n_classes} classes, "
                f"use OneAgainstAll({type(self).__name__}())."
            )
        problem = self._solve(examples)
        self._record(problem.iterations, problem.converged)
        return LinearModel.binary(problem.weights, problem.bias)

    def _solve(self, examples: Examples) -> Hinge:
        options = self._options()
        problem = Hinge(examples.X, examples.y == 1, self.C * examples.weights, **options)
        problem.solve()
        return problem

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class TransductiveSVM(BinarySVM):
    """Joachims's S3VM, which also places its margin to avoid the `unlabelled` rows.

    `transduction_` says which of those rows it settled on as the second class.
    """

    def _solve(self, examples: Examples) -> Hinge:
        options = self._options()
        X, y, weights = examples.with_pool()
        pool = np.arange(len(examples.y), len(y))
        problem = Hinge(X, y == 1, self.C * weights, **options)
        problem.solve()
        transduce(problem, pool, self.C)
        self.transduction_ = problem.signs[pool] > 0
        return problem
