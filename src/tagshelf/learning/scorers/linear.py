"""Linear models over blocks of tags and words: SVMs, centroids, naive Bayes and class sizes."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import scipy.sparse as sp

from tagshelf.features.space import Features, Vectors
from tagshelf.features.weighting import document_frequency, per_cell, with_values
from tagshelf.learning.labels import ancestors
from tagshelf.learning.scorers.base import Learner, Problem, Scorer, Scores
from tagshelf.learning.scorers.hyperplanes import centroids, naive_bayes, shortlist_svm
from tagshelf.learning.scorers.members import (
    BAYES,
    CENTROID,
    CRAMMER_SINGER,
    PRIOR,
    SHORTLIST_SVM,
    Parameters,
    default_members,
)
from tagshelf.learning.scorers.weights import Weights, compact
from tagshelf.svm.linear import LinearModel
from tagshelf.svm.methods import METHODS, SEMI_SUPERVISED

PRIOR_SCALE = 0.1  # makes log sizes about as large as margins
FAINTEST = 0.005  # an SVM's weight, times its feature's say, that is kept at all
LARGE = 25_000_000  # weights; such fits wait for memory, so two at once would gain little
NO_PLANE = -1
_ONE_AT_A_TIME = Lock()


@dataclass
class LinearScorer(Scorer):
    """Once their votes are known, a model's linear scorers are fused into one `Committee`."""

    name = "linear"
    weights: dict[str, sp.csr_array]  # for each block, (features, hyperplanes)
    intercepts: np.ndarray  # (hyperplanes,)
    planes: np.ndarray  # each class's hyperplane, or NO_PLANE if it had no example
    pairs: np.ndarray | None = None  # (hyperplanes, 2), for one-against-one, which counts wins

    @classmethod
    def learners(cls, problem: Problem) -> list[Learner]:
        members = default_members(problem)
        stacks = {str(member.blocks): _Stack(member, problem) for member in members}
        return [LinearLearner(member, problem, stacks[str(member.blocks)]) for member in members]

    def decision_function(self, features: Features) -> Scores:
        # Whether a resource's terms were met in training is for `Coverage` to say.
        return Scores(self.margins(features.vectors), np.zeros(len(features), bool))

    def margins(self, vectors: Vectors) -> np.ndarray:
        height = next(iter(vectors.values())).shape[0]
        sums = np.zeros((height, len(self.intercepts)), np.float32)
        for name, weights in self._weights.items():
            rows = per_cell(vectors[name], np.arange(height, dtype=np.int32))
            sums += weights.times(rows, vectors[name].indices, vectors[name].data, height)
        return self.by_class(sums)

    @cached_property
    def _weights(self) -> dict[str, Weights]:
        return {name: Weights(matrix) for name, matrix in self.weights.items()}

    def by_class(self, sums: np.ndarray) -> np.ndarray:
        """(resources, classes), from each hyperplane's sum of weights."""
        if self.pairs is None:
            scores = sums + self.intercepts
        else:
            same = sp.eye_array(len(self.intercepts), dtype=np.float32, format="csr")
            scores = LinearModel(same, self.intercepts, self.pairs).margins(sums)
        return np.where(self.planes != NO_PLANE, scores[:, self.planes], 0)

    def incidence(self) -> sp.csr_array:
        """(hyperplanes, classes): how each adds to a class's margin, or to its side of a pair."""
        classes = np.flatnonzero(self.planes != NO_PLANE)
        cells = np.ones(len(classes), np.float32), (self.planes[classes], classes)
        own = sp.csr_array(
            cells, (max(self.planes.max() + 1, len(self.intercepts)), len(self.planes))
        )
        return own if self.pairs is None else own[self.pairs[:, 1]] - own[self.pairs[:, 0]]


class _Stack:
    """A member's blocks side by side. Members with the same blocks share one."""

    def __init__(self, parameters: Parameters, problem: Problem) -> None:
        self._parameters, self._problem = parameters, problem

    @cached_property
    def matrices(self) -> tuple[sp.csr_array, sp.csr_array, float]:
        """With a row for each resource; with one for each label; and their scale."""
        vectors, truth = self._problem.vectors, self._problem.labels.truth
        blocks = self._parameters.blocks.items()
        weighted = [with_values(vectors[name], vectors[name].data * w) for name, w in blocks]
        everything = sp.hstack(weighted, format="csr")
        used = np.count_nonzero(np.diff(everything.indptr))
        square = float(np.square(everything.data).sum(dtype=np.float64))
        scale = (used / square) ** 0.5 if self._parameters.rescale and square else 1.0
        everything.data *= scale
        if truth.nnz == truth.shape[0] == everything.shape[0]:
            return everything, everything, scale
        return everything, everything[per_cell(truth, np.arange(truth.shape[0]))], scale

    @cached_property
    def shared(self) -> int:
        """How many features several rows have. The solver holds weights for those alone."""
        return int(np.count_nonzero(document_frequency(self.matrices[1]) > 1))

    @cached_property
    def say(self) -> np.ndarray:
        """How much each feature's weights count in pruning: a common one's are used more often."""
        X = self.matrices[0]
        return np.asarray(with_values(X, np.square(X.data)).sum(axis=0) ** 0.25)


class LinearLearner:
    def __init__(self, parameters: Parameters, problem: Problem, stack: _Stack | None = None):
        self.parameters, self._problem = parameters, problem
        self._stack = stack or _Stack(parameters, problem)
        # Class sizes may count against a class too, since SVMs lean towards large ones.
        self.usual_vote = 0.0 if parameters.algorithm == PRIOR else 1.0
        self._planes = ancestors(problem.labels.classes, parameters.level)

    def fit(self, chosen: np.ndarray) -> LinearScorer:
        parameters, truth = self.parameters, self._problem.labels.truth
        # A resource with k categories stands k times, each with a weight of 1/k.
        y, shares = self._planes[truth.indices], truth.data * per_cell(truth, chosen)
        planes = np.where(chosen @ truth > 0, self._planes, NO_PLANE)
        n_planes = int(self._planes.max()) + 1
        intercepts, pairs = np.zeros(n_planes, np.float32), None
        if parameters.algorithm == PRIOR:
            # Of all rows: a class that shrinks when its resources are held out gives them away.
            sizes = np.log1p(np.bincount(y, truth.data, n_planes))
            return LinearScorer({}, (PRIOR_SCALE * sizes).astype(np.float32), planes)

        everything, X, scale = self._stack.matrices
        by_plane = sp.csr_array((shares, (y, np.arange(len(y), dtype="i4"))), (n_planes, len(y)))
        by_plane.eliminate_zeros()
        if parameters.algorithm == CENTROID:
            weights = centroids(by_plane, X)
        elif parameters.algorithm == BAYES:
            weights, intercepts = naive_bayes(by_plane @ X, float(shares.sum()))
        elif parameters.algorithm == SHORTLIST_SVM:
            own = sp.csr_array((shares, y, truth.indptr), (truth.shape[0], n_planes))[chosen]
            weights = shortlist_svm(own, everything[chosen], parameters)
        elif parameters.algorithm == CRAMMER_SINGER:
            weights = _sparse(self._solve(X, y, shares, n_planes))
        else:
            model, learned = self._estimate(everything, X, y, shares, chosen)
            weights, intercepts = _sparse(model.weights), model.intercepts.astype(np.float32)
            pairs = model.pairs
            planes = np.where(planes != NO_PLANE, learned.searchsorted(planes), NO_PLANE)
        return LinearScorer(self._by_block(weights, scale), intercepts, planes, pairs)

    def _by_block(self, weights: sp.csr_array, scale: float) -> dict[str, sp.csr_array]:
        """Pruned, and for the blocks' own vectors rather than the stack's."""
        most = self.parameters.most_weights
        if most and weights.nnz > most:
            weights = compact(weights, most, self._stack.say)
        by_block, start = {}, 0
        for name, weight in self.parameters.blocks.items():
            stop = start + self._problem.vectors[name].shape[1]
            own, start = weights[start:stop] * np.float32(weight * scale), stop
            by_block[name] = compact(own) if most else own
        return by_block

    def _solve(
        self, X: sp.csr_array, y: np.ndarray, shares: np.ndarray, n_planes: int
    ) -> np.ndarray | sp.csr_array:
        from tagshelf.svm.crammer_singer import solve

        own, costs = self.parameters, self.parameters.C * shares
        faintest = FAINTEST / np.maximum(self._stack.say, 1e-9) if own.most_weights else None
        large = self._stack.shared * n_planes > LARGE
        with _ONE_AT_A_TIME if large else nullcontext():
            return solve(
                X,
                y,
                n_planes,
                costs,
                tol=own.tolerance,
                max_iter=own.passes,
                seed=self._problem.seed,
                faintest=faintest,
            ).weights

    def _estimate(
        self,
        everything: sp.csr_array,
        X: sp.csr_array,
        y: np.ndarray,
        shares: np.ndarray,
        chosen: np.ndarray,
    ) -> tuple[LinearModel, np.ndarray]:
        """One of the thesis's other SVMs, and the classes that it learned."""
        algorithm, rows, pool = self.parameters.algorithm, np.flatnonzero(shares), None
        learned = np.unique(y[rows])
        if len(learned) < 2:  # a fold may be left with one class, which then always wins
            return LinearModel(np.zeros((X.shape[1], 1), np.float32), np.ones(1)), learned
        if algorithm in SEMI_SUPERVISED:
            pool = everything[np.delete(np.arange(everything.shape[0]), np.flatnonzero(chosen))]
        svm = METHODS[algorithm](self.parameters.C, self._problem.seed)
        return svm.fit(X[rows], y[rows], shares[rows], unlabelled=pool).model_, learned


def _sparse(weights: np.ndarray | sp.csr_array) -> sp.csr_array:
    """Most features bear on few classes. This is several times faster than SciPy's conversion."""
    if sp.issparse(weights):
        return weights
    cells = np.flatnonzero(weights != 0)
    rows, width = weights.shape
    indptr = cells.searchsorted(np.arange(rows + 1) * width).astype(np.int32)
    return sp.csr_array(
        (weights.ravel()[cells], (cells % width).astype(np.int32), indptr), weights.shape
    )
