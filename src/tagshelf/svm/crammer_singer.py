"""The native multiclass SVM of Crammer and Singer (2001), without bias:

    min  sum_c |w_c|^2 / 2 + sum_i cost_i * max_c ([c != y_i] + w_c.x_i - w_{y_i}.x_i)

Solved by dual coordinate descent (Keerthi et al., 2008), with LIBLINEAR's stopping rule: no row
violates the optimality conditions by `tol` in a sweep over all rows and classes.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tagshelf.svm import kernels
from tagshelf.svm.jit import arrays
from tagshelf.svm.kernels import FAR, LANES


@dataclass(frozen=True)
class Solution:
    weights: np.ndarray | sp.csr_array  # (features, classes), float32
    dual: np.ndarray  # (rows, classes), float32; weights = X.T @ dual
    iterations: int  # passes over the rows; a sweep over some of them counts as part of one
    converged: bool

    def objective(self, X: sp.csr_matrix, y: np.ndarray, costs: float | np.ndarray) -> float:
        """The primal objective of these weights."""
        margins = X @ self.weights
        own = np.arange(len(y)), y
        margins -= margins[own][:, None] - 1
        margins[own] = 0
        loss = np.sum(costs * margins.max(axis=1), dtype=np.float64)
        return float(np.square(self.weights).sum(dtype=np.float64) / 2 + loss)


def solve(
    X: sp.csr_matrix,
    y: np.ndarray,
    n_classes: int,
    costs: float | np.ndarray,
    *,
    tol: float = 0.1,
    max_iter: int = 1000,
    seed: int = 0,
    start: Solution | None = None,
    faintest: np.ndarray | None = None,
) -> Solution:
    """Fit the class numbers `y`. No row of `X` may store a column twice.

    Rows of cost 0 are left out at no expense. `start` is a solution for the same rows and number
    of classes; its costs, labels and columns may have been different. With `faintest`, a size for
    each feature, the weights are sparse and leave out those that are no larger.
    """
    n, n_features = X.shape
    costs = np.full(n, costs, np.float32)
    if not (np.isfinite(costs) & (costs >= 0)).all():
        raise ValueError("Costs must be finite and not negative.")
    y = np.where(costs > 0, y, 0).astype(np.int32)
    if ((y < 0) | (y >= n_classes)).any():
        raise ValueError(f"Class numbers must be from 0 to {n_classes - 1}.")

    matrix = arrays(X)
    shared = np.zeros(n + 1, np.int64), np.empty(X.nnz, np.uint32), np.empty(X.nnz, np.float32)
    norms, private = np.empty((2, n), np.float32)
    column = np.zeros(n_features, np.uint32)
    n_shared = kernels.fold(matrix, costs, column, shared, norms, private)
    if not np.isfinite(norms).all():
        raise ValueError("X holds values that are not finite, or are too large.")

    blocks = np.arange(0, n_classes, LANES, dtype=np.int32)
    width = LANES * len(blocks)
    weights, dual = _zeros(n_shared, width), _zeros(n, width)
    if start is not None:
        _make_feasible(start.dual, y, costs, out=dual[:, :n_classes])
        kernels.expand(shared, dual, weights)
    active, sizes = np.empty((n, len(blocks)), np.int32), np.empty(n, np.int32)
    violations = np.zeros(n, np.float32)
    hidden, work = _zeros(2, width)
    hidden[n_classes:] = -FAR
    state = shared, (y, costs, norms, private), weights, dual, active, sizes, violations

    random = np.random.default_rng(seed)
    everyone = np.flatnonzero(norms > 1e-30)
    rows, passes, converged, goal = everyone, 0.0, False, tol
    while passes < max_iter and not converged:
        if full := rows is everyone:
            active[:], sizes[:] = blocks, len(blocks)
        kernels.sweep(random.permutation(rows), *state, hidden, work)
        passes += 1 if full else max(len(rows) / len(everyone), 0.05)
        remaining = violations[rows]
        worst = float(remaining.max(initial=0))
        if full:
            converged, goal = worst < tol, max(tol / 2, worst / 4)
        # Between full sweeps, work on the rows that still move, until they have improved enough.
        rows = everyone if worst < goal else rows[remaining > tol / 10_000]

    del state, shared
    if faintest is not None:
        cells = kernels.gather(matrix, costs, column, weights, dual, faintest.astype(np.float32))
        weights = sp.csr_array(cells, (n_features, n_classes))
    else:  # summed afresh, so that rounding leaves nothing where the dual has nothing
        weights = _zeros(n_features, n_classes)
        kernels.expand(matrix, dual, weights)
    return Solution(weights, dual[:, :n_classes], math.ceil(passes), converged)


def _make_feasible(dual: np.ndarray, y: np.ndarray, costs: np.ndarray, out: np.ndarray) -> None:
    """Scale each row down to its new cost, and forget the rows whose label has changed."""
    if dual.shape != out.shape:
        raise ValueError(f"The start has {dual.shape} rows and classes, not {out.shape}.")
    own = np.arange(len(y)), y
    old = dual[own]
    new = np.clip(old, 0, costs)
    np.multiply(dual, (new / np.where(old > 0, old, 1))[:, None], out=out)
    out[own] = new


def _zeros(rows: int, columns: int) -> np.ndarray:
    """A matrix that starts on a cache line, and has room for one more block after its end."""
    memory = np.zeros(rows * columns + 2 * LANES, np.float32)
    skip = -memory.ctypes.data // memory.itemsize % LANES
    return memory[skip : skip + rows * columns].reshape(rows, columns)
