"""The binary SVM, with a bias that is not penalised:

    min  |w|^2 / 2 + sum_i cost_i * max(0, 1 - sign_i * (w.x_i + b))

Solved by dual coordinate descent (Hsieh et al., 2008). A free bias adds the constraint
sum_i sign_i * alpha_i = 0, which an augmented Lagrangian enforces, with b as its multiplier.
"""

# mypy: allow-untyped-defs

import numpy as np
import scipy.sparse as sp

from tagshelf.svm.jit import arrays, kernel


class Hinge:
    """A problem and its current solution. Raise `costs`, or `switch` labels, and `solve` again."""

    def __init__(
        self,
        X: sp.csr_matrix,
        positive: np.ndarray,
        costs: np.ndarray,
        *,
        tol: float = 0.1,
        max_iter: int = 1000,
        seed: int = 0,
    ) -> None:
        self.X, self.costs, self.tol, self.max_iter = X, costs.astype(float), tol, max_iter
        self.signs = np.where(positive, 1.0, -1.0)
        self.weights, self.bias = np.zeros(X.shape[1], np.float32), 0.0
        self.iterations, self.converged = 0, False
        self._matrix = arrays(X)
        self._norms = np.asarray(X.power(2).sum(axis=1), float).ravel()
        self._alpha = np.zeros(len(costs))
        self._random = np.random.default_rng(seed)

    def solve(self) -> None:
        """Go on from the current solution until no row violates optimality by `tol`."""
        everyone = np.flatnonzero(self.costs > 0)
        if abs(self.signs[everyone].sum()) == len(everyone):  # one side only
            self.bias, self.converged = float(np.sign(self.signs[everyone].sum())), True
            return
        # A large penalty shortens every step, but the bias must still move when costs are tiny.
        penalty = max(self._norms[everyone].mean() / 20, 1 / self.costs.sum())
        state = self._matrix, self._norms, self.signs, self.costs, self._alpha, self.weights
        rows, passes, self.converged = everyone, 0.0, False
        while passes < self.max_iter and not self.converged:
            order = self._random.permutation(rows)
            imbalance = (self.signs * self._alpha).sum()
            moving, worst, imbalance = _sweep(order, *state, self.bias, penalty, imbalance)
            self.bias += penalty * imbalance
            passes += max(len(rows) / len(everyone), 0.05)
            balanced = abs(imbalance) <= self.tol / 100 * self._alpha.sum()
            settled = worst < self.tol / 2 and balanced
            self.converged = bool(settled and rows is everyone)
            rows = everyone if settled or not moving else order[:moving]
        self.iterations += int(np.ceil(passes))

    def switch(self, these: np.ndarray, those: np.ndarray) -> None:
        """Let two sets of rows trade labels. Costs and dual variables go with the labels."""
        source, target = np.r_[these, those], np.r_[those, these]
        _trade(self._matrix, source, target, self.signs, self._alpha, self.weights)
        for column in self.signs, self.costs, self._alpha:
            column[target] = column[source]


@kernel
def _trade(matrix, source, target, signs, alpha, weights):
    indptr, indices, data = matrix
    for t in range(len(target)):
        i, j = target[t], source[t]
        step = signs[j] * alpha[j] - signs[i] * alpha[i]
        for p in range(indptr[i], indptr[i + 1]):
            weights[indices[p]] += step * data[p]


@kernel
def _sweep(order, matrix, norms, signs, costs, alpha, weights, bias, penalty, imbalance):
    """Optimise each row in turn, and gather those not held at a bound at the front of `order`."""
    indptr, indices, data = matrix
    moving, worst = 0, 0.0
    for i in order:
        score = np.float32(0)
        for p in range(indptr[i], indptr[i + 1]):
            score += weights[indices[p]] * data[p]
        gradient = signs[i] * (score + bias + penalty * imbalance) - 1
        if (gradient > 0 and alpha[i] == 0) or (gradient < 0 and alpha[i] == costs[i]):
            continue
        order[moving] = i
        moving += 1
        worst = max(worst, abs(gradient))
        new = min(max(alpha[i] - gradient / (norms[i] + penalty), 0.0), costs[i])
        step = np.float32(signs[i] * (new - alpha[i]))
        alpha[i] = new
        imbalance += step
        for p in range(indptr[i], indptr[i + 1]):
            weights[indices[p]] += step * data[p]
    return moving, worst, imbalance
