"""Ways to learn a hyperplane for each class. Each gives weights as (features, hyperplanes)."""

import numpy as np
import scipy.sparse as sp

from tagshelf.features.weighting import unit_rows, with_values
from tagshelf.learning.scorers.members import Parameters

SMOOTHING = 50  # naive Bayes: each class gets this many resources' worth of the common terms
RIVALS = 25  # classes that a resource is a negative example for, in a shortlist SVM
RIVAL_TERMS = 30  # of the resource, by which they are found


def load_solvers() -> None:
    """They take half a second to load, which other work can hide."""
    import scipy.optimize  # noqa: F401

    from tagshelf.svm.crammer_singer import solve

    solve(sp.eye_array(2, format="csr"), np.arange(2), 2, 1.0, faintest=np.zeros(2))


def centroids(by_plane: sp.csr_array, X: sp.csr_array) -> sp.csr_array:
    """Each class's mean vector, at length one (Rocchio, 1971)."""
    return unit_rows(by_plane @ X).T.tocsr()


def shortlist_svm(truth: sp.csr_array, X: sp.csr_array, own: Parameters) -> sp.csr_array:
    """Each class learns against only the resources that lie near its centroid.

    `truth` is (resources, hyperplanes).
    """
    from tagshelf.learning.products import largest, top_products
    from tagshelf.learning.scorers.neighbours import CHAMPIONS
    from tagshelf.learning.scorers.shortlist_svm import MOST_WEIGHTS, ShortlistSVM

    truth.sum_duplicates()  # two of a resource's classes may have one ancestor
    index = largest(centroids(truth.T.tocsr(), X), CHAMPIONS)
    truth = with_values(truth, np.ones(truth.nnz))
    rivals = top_products(largest(X, RIVAL_TERMS), index, RIVALS)
    return ShortlistSVM.fit({}, X, truth, rivals, own.C, own.most_weights or MOST_WEIGHTS).index


def naive_bayes(sums: sp.csr_array, resources: float) -> tuple[sp.csr_array, np.ndarray]:
    """Weights and intercepts from each class's sum of vectors: (classes, features).

    A margin is the mean log likelihood ratio of a resource's terms, under Dirichlet smoothing (Zhai
    and Lafferty, 2001), and divided by 3 to be about as large as an SVM's.
    """
    by_term, by_class = sums.sum(axis=0), sums.sum(axis=1)
    length = max(by_class.sum() / resources, 1e-9)  # of a usual resource
    ratios = np.log1p(sums.data * resources / (SMOOTHING * by_term[sums.indices]))
    intercepts = -np.log1p(by_class / (SMOOTHING * length)) / 3
    return with_values(sums, ratios / length / 3).T.tocsr(), intercepts.astype(np.float32)
