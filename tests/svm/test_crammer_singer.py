import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from liblinear.liblinearutil import train

from tagshelf.core.threads import parallel_map
from tagshelf.svm.crammer_singer import solve
from tagshelf.svm.multiclass import MulticlassSVM

EXACT = {"tol": 1e-4}


def primal(weights, X, y, costs):
    margins = X.astype(float) @ weights
    hinge = margins + 1 - np.eye(weights.shape[1])[y] - margins[np.arange(len(y)), y][:, None]
    return (weights.astype(float) ** 2).sum() / 2 + (costs * hinge.max(axis=1)).sum()


def liblinear(X, y, C, tol):
    model = train(y.astype(float), X.astype(float), f"-s 4 -q -c {C} -e {tol}")
    weights = np.zeros((X.shape[1], model.nr_class))
    found = np.ctypeslib.as_array(model.w, (model.nr_feature, model.nr_class))
    weights[: len(found), model.get_labels()] = found
    return weights


@pytest.mark.parametrize("k", [2, 5, 16, 17, 40, 90])
@pytest.mark.parametrize("C", [0.01, 1, 10])
def test_objective_and_predictions_match_liblinear(corpus, k, C):
    X, y = corpus(400, k)
    theirs, ours = liblinear(X, y, C, 1e-4), MulticlassSVM(C, **EXACT).fit(X, y)
    assert primal(ours.model_.weights, X, y, C) == pytest.approx(primal(theirs, X, y, C), rel=1e-3)
    assert np.abs(ours.model_.weights - theirs).max() < 0.01 * np.abs(theirs).max()
    new, _ = corpus(400, k, seed=1)
    margins = np.sort(new @ theirs)
    clear = margins[:, -1] - margins[:, -2] > 0.01 * margins.max()
    assert clear.mean() > 0.8
    assert (ours.predict(new) == (new @ theirs).argmax(axis=1))[clear].all()


def test_default_tolerance_is_as_good_as_liblinears(corpus):
    """Both stop up to 1% from the optimum, depending on the order of rows, so compare medians."""
    X, y = corpus(3000, 30)
    theirs = [primal(liblinear(X, y, 1, 0.1), X, y, 1) for _ in range(9)]
    ours = [primal(solve(X, y, 30, 1.0, seed=seed).weights, X, y, 1) for seed in range(9)]
    assert np.median(ours) < 1.001 * np.median(theirs)


@pytest.mark.parametrize("seed", range(40))
def test_duality_gap_closes_on_awkward_problems(seed):
    """Signed values, empty rows, twins with other labels, absent classes, costs of any scale."""
    random = np.random.default_rng(seed)
    n, width, k = random.integers(2, 40), random.integers(1, 60), random.integers(2, 50)
    scale = 10.0 ** random.integers(-3, 4)
    dense = random.normal(size=(n, width)) * (random.random((n, width)) < 0.15) * scale
    dense[0] = dense[1]
    X, y = sp.csr_matrix(dense, dtype=np.float32), random.integers(k, size=n)
    costs = random.choice([0, 0.5, 1, 2], n) * 10.0 ** random.integers(-7, 1) / scale**2
    solution = solve(X, y, k, costs, tol=1e-4, max_iter=20_000)

    dual = solution.dual.astype(float)
    own = dual[np.arange(n), y]
    assert solution.converged
    assert (own >= 0).all() and (own <= costs * (1 + 1e-6)).all()
    assert (dual > 0).sum() == (own > 0).sum()
    assert (np.abs(dual.sum(axis=1)) <= 1e-3 * costs).all()
    assert solution.weights == pytest.approx(X.T @ dual, abs=1e-5 * scale * costs.max())
    bound = own.sum() - ((X.T @ dual) ** 2).sum() / 2 + costs[X.getnnz(axis=1) == 0].sum()
    assert primal(solution.weights, X, y, costs) == pytest.approx(bound, rel=2e-3)
    assert solution.objective(X, y, costs) == pytest.approx(bound, rel=2e-3)


@pytest.mark.parametrize("k", [3, 16, 100])
def test_sparse_weights_are_the_dense_ones_less_the_faint(corpus, k):
    X, y = corpus(400, k)
    costs, faintest = np.arange(400) % 3, np.linspace(1e-3, 0.1, X.shape[1])
    dense, sparse = solve(X, y, k, costs).weights, solve(X, y, k, costs, faintest=faintest).weights
    clear = np.abs(np.abs(dense) - faintest[:, None]) > 1e-4
    expected = dense * (np.abs(dense) > faintest[:, None])
    assert 0 < sparse.nnz < np.count_nonzero(dense)
    assert sparse.toarray()[clear] == pytest.approx(expected[clear], abs=1e-4)


def test_a_row_of_cost_zero_might_as_well_be_absent(corpus):
    X, y = corpus()
    kept = np.arange(len(y)) % 3 > 0
    masked = solve(X, np.where(kept, y, -1), 4, kept * 2.0)
    assert np.array_equal(masked.weights, solve(X[kept], y[kept], 4, 2.0).weights)


@pytest.mark.parametrize("change", ["higher C", "lower C", "rows", "columns", "labels"])
def test_warm_start_reaches_the_cold_optimum(corpus, change):
    X, y = corpus(k=20)
    costs = 1.0 * (np.arange(len(y)) % 3 > 0)
    start = solve(X, y, 20, costs)
    before = start.dual.copy()
    costs = {"higher C": 5 * costs, "lower C": costs / 5, "rows": np.roll(costs, 1)}.get(
        change, costs
    )
    X = X[:, 50:] if change == "columns" else X
    y = np.r_[y[:100][::-1], y[100:]] if change == "labels" else y
    warm, cold = solve(X, y, 20, costs, start=start, **EXACT), solve(X, y, 20, costs, **EXACT)
    assert warm.weights == pytest.approx(cold.weights, abs=2e-3)
    assert np.array_equal(start.dual, before)


def test_warm_start_from_the_optimum_takes_one_pass(corpus):
    X, y = corpus()
    svm = MulticlassSVM(warm_start=True, **EXACT).fit(X, y)
    assert svm.n_iter_ > 3
    assert svm.set_params(tol=0.01).fit(X, y).n_iter_ == 1
    assert svm.fit(X[:100], y[:100]).n_iter_ > 1


def test_same_seed_same_weights_on_any_thread_and_index_type(corpus):
    X, y = corpus(k=20)
    wide = X.copy()
    wide.indices, wide.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    first = solve(X, y, 20, 1.0).weights
    assert first.dtype == np.float32 and first.flags.c_contiguous
    for weights in parallel_map(lambda X: solve(X, y, 20, 1.0).weights, [X, wide] * 2, workers=2):
        assert np.array_equal(weights, first)
    assert not np.array_equal(solve(X, y, 20, 1.0, seed=1).weights, first)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (3, 3)])
def test_nothing_to_learn_gives_zero_weights(shape):
    solution = solve(sp.csr_matrix(shape, dtype=np.float32), np.zeros(shape[0], int), 2, 1.0)
    assert solution.converged
    assert np.array_equal(solution.weights, np.zeros((shape[1], 2)))


def test_bad_arguments_are_refused(corpus):
    X, y = corpus()
    with pytest.raises(ValueError, match="Class numbers"):
        solve(X, y, 3, 1.0)
    with pytest.raises(ValueError, match="Costs"):
        solve(X, y, 4, -1.0)
    with pytest.raises(ValueError, match="not finite"):
        solve(X * np.nan, y, 4, 1.0)
    with pytest.raises(ValueError, match="The start"):
        solve(X, y, 5, 1.0, start=solve(X, y, 4, 1.0))


def test_runs_without_scikit_learn_or_a_cache_folder_on_a_plain_processor():
    script = """
import sys, tagshelf.svm.linear, tagshelf.svm.methods
assert "numba" not in sys.modules
import numba.core.caching, numpy as np, scipy.sparse as sp
numba.core.caching.CacheImpl._locator_classes = []  # as when no folder is writable
from tagshelf.svm.crammer_singer import solve
print(*solve(sp.csr_matrix(np.eye(2)), np.arange(2), 2, 1.0).weights.ravel())
assert "sklearn" not in sys.modules
"""
    plain = os.environ | {"NUMBA_CPU_NAME": "generic"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=plain, text=True)
    assert printed.split() == ["0.5", "-0.5", "-0.5", "0.5"]
