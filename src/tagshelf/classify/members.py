"""The members of a committee: linear models, each over some blocks of features."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from tagshelf.classify.labels import Labels, ancestors
from tagshelf.features.space import Vectors
from tagshelf.features.weighting import per_cell, unit_rows, with_values
from tagshelf.svm.linear import LinearModel
from tagshelf.svm.methods import METHODS, SEMI_SUPERVISED

NATIVE, CENTROID, PRIOR = "1-step-mSVM", "centroid", "prior"


@dataclass(frozen=True)
class Recipe:
    learner: str  # one of the thesis's SVMs, CENTROID, or PRIOR for the classes' sizes alone
    blocks: dict[str, float]  # how much each counts
    C: float = 1.0
    level: int | None = None  # learn the classes' ancestors at this level instead
    tolerance: float = 0.4  # a committee gains nothing from LIBLINEAR's 0.1, which takes longer
    rescale: bool = True  # to vectors of length one on average, so that C keeps its meaning


@dataclass
class Member:
    weights: dict[str, Any]  # for each block, features by hyperplanes; dense or sparse
    intercepts: np.ndarray
    planes: np.ndarray  # each class's hyperplane, or -1 if it has none
    pairs: np.ndarray | None = None  # for one-against-one, which votes instead

    def margins(self, vectors: Vectors, rows: np.ndarray) -> np.ndarray:
        sides = np.zeros((len(rows), len(self.intercepts)), np.float32)
        for name, weights in self.weights.items():
            product = vectors[name][rows] @ weights
            sides += product.toarray() if sp.issparse(product) else product
        return self.decide(sides)

    def decide(self, sides: np.ndarray) -> np.ndarray:
        """A margin for each class, from each hyperplane's sum of weights."""
        if self.pairs is None:
            scores = sides + self.intercepts
        else:
            same = sp.eye_array(len(self.intercepts), dtype=np.float32, format="csr")
            scores = LinearModel(same, self.intercepts, self.pairs).margins(sides)
        return np.where(
            self.planes >= 0, scores[:, self.planes], scores.min(axis=1, keepdims=True) - 1
        )

    def spread(self) -> sp.csr_array:
        """Hyperplanes by classes: how each adds to a class's margin, or to its side of a vote."""
        classes = np.flatnonzero(self.planes >= 0)
        cells = np.ones(len(classes), np.float32), (self.planes[classes], classes)
        spread = sp.csr_array(cells, (self.planes.max() + 1, len(self.planes)))
        return spread if self.pairs is None else spread[self.pairs[:, 1]] - spread[self.pairs[:, 0]]


class Trainee:
    """A recipe with its matrix, built once and trained on one set of rows after another."""

    def __init__(self, recipe: Recipe, vectors: Vectors, labels: Labels, seed: int) -> None:
        """`vectors` has the labelled resources first, and then any unlabelled pool."""
        self.recipe, self._labels, self._seed = recipe, labels, seed
        self._planes = ancestors(labels.classes, recipe.level)
        self._ends = np.cumsum([vectors[name].shape[1] for name in recipe.blocks])
        self._solution: Any = None
        if recipe.blocks:
            blocks = [
                with_values(vectors[name], vectors[name].data * weight)
                for name, weight in recipe.blocks.items()
            ]
            self._all = sp.hstack(blocks, format="csr")
            used = np.count_nonzero(np.diff(self._all.indptr))
            square = float(np.square(self._all.data).sum(dtype=np.float64))
            self._scale = (used / square) ** 0.5 if recipe.rescale and square else 1.0
            self._all.data *= self._scale
            # A resource with k categories stands k times.
            self._resource = per_cell(labels.truth, np.arange(len(labels)))
            self._X = (
                self._all
                if len(self._resource) == self._all.shape[0] == len(labels)
                else self._all[self._resource]
            )

    def train(self, chosen: np.ndarray, warm: bool = False) -> Member:
        """Learn from the labelled resources where `chosen` is true.

        `warm` starts from the last solution; validation must not, or its rows leave a trace.
        """
        recipe, truth = self.recipe, self._labels.truth
        n_planes = int(self._planes.max()) + 1
        planes, pairs, intercepts = self._planes, None, np.zeros(n_planes, np.float32)
        shares, y = truth.data * per_cell(truth, chosen), self._planes[truth.indices]
        if recipe.learner == PRIOR:
            # Of all rows: a class that shrinks when its resources are held out gives them away.
            sizes = np.log1p(np.bincount(y, truth.data, n_planes))
            return Member({}, (0.1 * (sizes - sizes.mean())).astype(np.float32), planes)
        if recipe.learner == CENTROID:
            members = sp.csr_array(
                (shares, (y, np.arange(len(y), dtype=np.int32))), (n_planes, len(y))
            )
            weights = unit_rows(members @ self._X).T.tocsr()
        elif recipe.learner == NATIVE:
            from tagshelf.svm.crammer_singer import solve

            start = self._solution if warm else None
            solution = solve(
                self._X,
                y,
                n_planes,
                recipe.C * shares,
                tol=recipe.tolerance,
                seed=self._seed,
                start=start,
            )
            weights, self._solution = (
                solution.weights,
                replace(solution, weights=solution.weights[:0].copy()),
            )
        else:
            model, learned = self._estimate(y, shares, chosen)
            weights, intercepts, pairs = (
                model.weights,
                model.intercepts.astype(np.float32),
                model.pairs,
            )
            planes = np.where(np.isin(planes, learned), np.searchsorted(learned, planes), -1)
        by_block = {}
        for (name, weight), start, stop in zip(
            recipe.blocks.items(), [0, *self._ends], self._ends, strict=False
        ):
            by_block[name] = weights[start:stop]
            by_block[name] *= np.float32(weight * self._scale)
        return Member(by_block, intercepts, planes, pairs)

    def _estimate(
        self, y: np.ndarray, shares: np.ndarray, chosen: np.ndarray
    ) -> tuple[LinearModel, np.ndarray]:
        rows, pool = np.flatnonzero(shares), None
        learned = np.unique(y[rows])
        if len(learned) < 2:  # a fold may be left with one class, which then always wins
            return LinearModel(np.zeros((self._X.shape[1], 1), np.float32), np.ones(1)), learned
        if self.recipe.learner in SEMI_SUPERVISED:
            pool = self._all[np.delete(np.arange(self._all.shape[0]), np.flatnonzero(chosen))]
        svm = METHODS[self.recipe.learner](self.recipe.C, self._seed)
        return svm.fit(self._X[rows], y[rows], shares[rows], unlabelled=pool).model_, learned
