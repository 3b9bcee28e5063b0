"""The six classifiers of Zubiaga (2011, chapter 3), by the names that he gives them."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagshelf.svm.estimator import LinearClassifier

# Estimators load on first use, so that listing the names imports neither numba nor scikit-learn.


def _native(svm: str, C: float = 1.0, seed: int = 0) -> "LinearClassifier":
    return getattr(import_module("tagshelf.svm.multiclass"), svm)(C, seed=seed)


def _reduced(reduction: str, svm: str, C: float = 1.0, seed: int = 0) -> "LinearClassifier":
    binary = getattr(import_module("tagshelf.svm.binary"), svm)(C, seed=seed)
    return getattr(import_module("tagshelf.svm.reductions"), reduction)(binary)


METHODS: dict[str, Callable[[float, int], "LinearClassifier"]] = {
    "1-step-mSVM": partial(_native, "MulticlassSVM"),
    "2-steps-mSVM": partial(_native, "SelfTrainingSVM"),
    "one-against-all-SVM": partial(_reduced, "OneAgainstAll", "BinarySVM"),
    "one-against-all-S3VM": partial(_reduced, "OneAgainstAll", "TransductiveSVM"),
    "one-against-one-SVM": partial(_reduced, "OneAgainstOne", "BinarySVM"),
    "one-against-one-S3VM": partial(_reduced, "OneAgainstOne", "TransductiveSVM"),
}
SEMI_SUPERVISED = ("2-steps-mSVM", "one-against-all-S3VM", "one-against-one-S3VM")
