import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.svm import SVC

from tagshelf import InputError
from tagshelf.svm.binary import BinarySVM, TransductiveSVM
from tagshelf.svm.transduction import _inverted


@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_matches_libsvm_with_its_free_bias(corpus, C):
    X, y = corpus()
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours = BinarySVM(C, tol=1e-4).fit(X, y == 0, weights)
    theirs = SVC(kernel="linear", C=C, tol=1e-6).fit(X, y == 0, weights)
    assert ours.coef_ == pytest.approx(theirs.coef_.toarray(), abs=2e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=2e-3)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=2e-3)


def test_two_points_far_from_the_origin():
    svm = BinarySVM(tol=1e-4, max_iter=10_000).fit([[9], [11]], ["no", "yes"])
    assert svm.decision_function([[9], [10], [11]]) == pytest.approx([-1, 0, 1], abs=0.01)


def test_tiny_cost_still_finds_the_bias(corpus):
    X, y = corpus()
    assert BinarySVM(1e-6).fit(X, y == 0).intercept_ == pytest.approx([-1], abs=0.05)


def test_more_classes_are_refused(corpus):
    with pytest.raises(InputError, match=r"OneAgainstAll\(TransductiveSVM"):
        TransductiveSVM().fit(*corpus())


def naive_transduction(X, y, pool):
    """The published procedure, with an exact fit from scratch at every step."""
    q, rows = y.mean(), sp.vstack([X, pool]).toarray()
    gram, n = rows @ rows.T, len(y)
    scores = SVC(kernel="precomputed").fit(gram[:n, :n], y).decision_function(gram[n:, :n])
    chosen = scores >= np.sort(scores)[-round(q * len(scores))]
    for share in np.minimum(1e-5 * 1.5 ** np.arange(30), 1):
        while True:
            weights = np.r_[np.ones(n), share * np.where(chosen, (1 - q) / q, 1)]
            svm = SVC(kernel="precomputed", tol=1e-6).fit(gram, np.r_[y, chosen], weights)
            scores = svm.decision_function(gram[n:])
            low = np.where(chosen, scores, np.inf).argmin()
            high = np.where(chosen, -np.inf, scores).argmax()
            if scores[low] >= scores[high]:
                break
            chosen[[low, high]] = False, True
    return chosen, scores


@pytest.mark.parametrize("seed", range(3))
def test_transduction_matches_a_naive_reference(corpus, seed):
    X, y = corpus(220, seed=seed)
    chosen, scores = naive_transduction(X[:20], y[:20] == 0, X[20:])
    svm = TransductiveSVM(tol=1e-5).fit(X[:20], y[:20] == 0, unlabelled=X[20:])
    assert np.array_equal(svm.transduction_, chosen)
    assert svm.decision_function(X[20:]) == pytest.approx(scores, abs=1e-3)


def test_switching_ends_at_the_optimum_for_its_labels(corpus):
    X, y = corpus(600, topical=0.3)
    X, y, pool = X[:40], y[:40] == 0, X[40:]
    svm = TransductiveSVM(tol=1e-3).fit(X, y, unlabelled=pool)
    chosen, scores, q = svm.transduction_, svm.decision_function(pool), y.mean()
    assert chosen.sum() == round(q * 560)
    assert scores[chosen].min() >= scores[~chosen].max()

    first_guess = np.argsort(-BinarySVM(tol=1e-3).fit(X, y).decision_function(pool))
    assert not chosen[first_guess[: chosen.sum()]].all()
    weights = np.r_[np.ones(40), np.where(chosen, (1 - q) / q, 1)]
    refit = SVC(kernel="linear", tol=1e-6).fit(sp.vstack([X, pool]), np.r_[y, chosen], weights)
    assert scores == pytest.approx(refit.decision_function(pool), abs=0.01)


def test_pairs_to_switch():
    scores, signs = np.array([0.0, 5, 2, 1, 4, 3]), np.array([1, 1, 1, -1, -1, -1])
    assert [list(side) for side in _inverted(scores, signs, 1)] == [[0], [4]]
    assert [list(side) for side in _inverted(scores, signs, 9)] == [[0, 2], [4, 5]]
