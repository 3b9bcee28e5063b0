"""The native multiclass SVM of Crammer and Singer (2001), without bias:

    min  sum_c |w_c|^2 / 2 + sum_i cost_i * max_c ([c != y_i] + w_c.x_i - w_{y_i}.x_i)

Solved by dual coordinate descent (Keerthi et al., 2008), with LIBLINEAR's stopping rule.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp


@dataclass(frozen=True)
class Solution:
    weights: np.ndarray  # (features, classes), float32
    dual: sp.csr_matrix  # (rows, classes); weights = X.T @ dual
    iterations: int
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
) -> Solution:
    """Fit class numbers `y`. Rows of cost 0 are left out; `start` is a fit to the same rows."""
    n, width = X.shape
    y = np.ascontiguousarray(y, np.int32)
    costs = np.array(np.broadcast_to(costs, n), np.float32)
    if y.shape != (n,) or ((y[costs > 0] < 0) | (y[costs > 0] >= n_classes)).any():
        raise ValueError(f"y must hold a class number below {n_classes} for each of {n} rows.")
    matrix = (
        X.indptr.astype(np.int64),
        X.indices.astype(np.int32, copy=False).view(np.uint32),
        X.data.astype(np.float32, copy=False),
    )
    dual = np.zeros((n, n_classes), np.float32)
    weights = np.zeros((width, n_classes), np.float32)
    if start is not None:
        dual = start.dual.toarray()
        own = dual[np.arange(n), y]
        dual *= np.where(own > 0, np.minimum(1, costs / np.maximum(own, 1e-30)), 0)[:, None]
        weights = (X.T @ sp.csr_matrix(dual)).toarray(order="C").astype(np.float32, copy=False)
    active = np.empty((n, n_classes), np.int32)
    sizes = np.zeros(n, np.int32)
    everyone = np.flatnonzero(costs > 0)
    random = np.random.default_rng(seed)
    iterations, converged = 0, False
    while iterations < max_iter and not converged:
        state = (*matrix, y, costs, weights, dual, active, sizes)
        worst = _sweep(random.permutation(everyone), True, *state)
        iterations += 1
        converged = worst < tol
        goal = max(tol / 2, worst / 4)
        while worst >= goal and iterations < max_iter and not converged:
            worst = _sweep(random.permutation(np.flatnonzero(sizes > 1)), False, *state)
            iterations += 1
    return Solution(weights, sp.csr_matrix(dual), iterations, bool(converged))


def _kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)


@_kernel
def _sweep(rows, full, indptr, indices, data, y, costs, weights, dual, active, sizes):  # type: ignore[no-untyped-def]
    k = weights.shape[1]
    margins = np.empty(k, np.float32)
    G = np.empty(k)
    worst = 0.0
    for i in rows:
        mine, alpha, cost = active[i], dual[i], costs[i]
        A = np.float32(0)
        for p in range(indptr[i], indptr[i + 1]):
            A += data[p] * data[p]
        if A == 0:
            continue
        if full:
            for c in range(k):
                margins[c] = 0
            for p in range(indptr[i], indptr[i + 1]):
                j, x = indices[p], data[p]
                for c in range(k):
                    margins[c] += x * weights[j, c]
            size = k
            for c in range(k):
                mine[c] = c
                G[c] = margins[c] + (c != y[i])
        else:
            size = sizes[i]
            for m in range(size):
                c = mine[m]
                total = np.float32(0)
                for p in range(indptr[i], indptr[i + 1]):
                    total += data[p] * weights[indices[p], c]
                G[m] = total + (c != y[i])
        low, high = 1e30, -1e30
        for m in range(size):
            high = max(high, G[m])
            if alpha[mine[m]] < (cost if mine[m] == y[i] else 0):
                low = min(low, G[m])
        worst = max(worst, high - low)
        kept = 0
        for m in range(size):
            if G[m] >= low:
                c = mine[m]
                mine[kept] = c
                G[kept] = G[m] + A * ((cost if c == y[i] else 0.0) - alpha[c])
                kept += 1
        sizes[i] = kept
        if high - low < 1e-7:
            continue
        level, count = -1e30, kept + 1
        while True:
            mass, above = -np.float64(A) * cost, 0
            for m in range(kept):
                if G[m] > level:
                    mass += G[m]
                    above += 1
            if above == 0 or above >= count:
                break
            level, count = mass / above, above
        for m in range(kept):
            c = mine[m]
            new = np.float32((cost if c == y[i] else 0.0) - max(0.0, G[m] - level) / A)
            step = new - alpha[c]
            if step != 0:
                alpha[c] = new
                for p in range(indptr[i], indptr[i + 1]):
                    weights[indices[p], c] += step * data[p]
    return worst
