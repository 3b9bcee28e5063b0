"""What the scikit-learn estimators share: checking their input, and predicting from `model_`."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tagshelf.core.errors import InputError
from tagshelf.svm.linear import LinearModel


@dataclass(frozen=True)
class Examples:
    """Checked training data."""

    X: sp.csr_matrix
    y: np.ndarray  # class numbers
    n_classes: int
    weights: np.ndarray
    unlabelled: sp.csr_matrix  # may have no rows

    def with_pool(self) -> tuple[sp.csr_matrix, np.ndarray, np.ndarray]:
        """X, y and weights, with the unlabelled rows appended at weight 0."""
        extra = (0, self.unlabelled.shape[0])
        X = sp.vstack([self.X, self.unlabelled], format="csr")
        return X, np.pad(self.y, extra), np.pad(self.weights, extra)


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose whole fitted state is `classes_` and a `LinearModel`, `model_`."""

    def _learn(self, examples: Examples) -> LinearModel:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None, unlabelled: Any = None) -> Self:
        """Learn from X and y. Only the semi-supervised methods use the `unlabelled` rows."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32)
        check_classification_targets(y)
        classes, y = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("The labels hold only 1 class. An SVM needs examples of two or more.")
        pool = X[:0] if unlabelled is None else self._rows(unlabelled)
        weights = _weights(sample_weight, len(y))
        self.model_ = self._learn(Examples(_csr(X), y, len(classes), weights, _csr(pool)))
        self.classes_ = classes
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """A margin for each row and class; with two classes, one that favours the second."""
        return _signed(self._margins(X))

    def predict(self, X: Any) -> np.ndarray:
        best = self._margins(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def coef_(self) -> np.ndarray:
        return _signed(self.model_.weights).T.reshape(-1, self.n_features_in_)

    @property
    def intercept_(self) -> np.ndarray:
        return _signed(self.model_.intercepts[None]).ravel()

    def _margins(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.margins(self._rows(X))

    def _rows(self, X: Any) -> Any:
        return validate_data(self, X, reset=False, accept_sparse="csr", ensure_min_samples=0)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class SVM(LinearClassifier):
    """A classifier that runs a solver itself.

    `C` is the cost of a margin error, and `tol` the violation of optimality at which to stop, both
    as in LIBLINEAR. `max_iter` limits the passes over the rows, and `seed` fixes their order.
    """

    def __init__(
        self, C: float = 1.0, *, tol: float = 0.1, max_iter: int = 1000, seed: int = 0
    ) -> None:
        self.C, self.tol, self.max_iter, self.seed = C, tol, max_iter, seed

    def _options(self) -> dict[str, Any]:
        """The solver's keywords, once all settings are checked."""
        for name, kind in {"C": Real, "tol": Real, "max_iter": Integral}.items():
            value = getattr(self, name)
            if not (isinstance(value, kind) and 0 < float(value) < math.inf):
                number = "whole number" if kind is Integral else "number"
                raise InputError(f"{name} must be a {number} above 0, not {value!r}.")
        return {"tol": self.tol, "max_iter": self.max_iter, "seed": self.seed}

    def _record(self, iterations: int, converged: bool) -> None:
        self.n_iter_ = iterations
        if not converged:
            warnings.warn(
                f"The SVM had not converged after {self.max_iter} passes. "
                "Scale the rows to unit length, lower C or raise max_iter.",
                ConvergenceWarning,
                stacklevel=4,
            )


def _signed(columns: np.ndarray) -> np.ndarray:
    """scikit-learn gives two classes one column."""
    return columns[:, 1] - columns[:, 0] if columns.shape[1] == 2 else columns


def _csr(X: Any) -> sp.csr_matrix:
    X = sp.csr_matrix(X, dtype=np.float32)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _weights(sample_weight: Any, n: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n,):
        raise InputError(f"sample_weight has shape {weights.shape}, and there are {n} rows.")
    if weights.min() < 0 or not weights.any():
        raise InputError("No sample weight may be negative, and at least one must be non-zero.")
    return weights
