"""A binary SVM for each class, against only the resources that might be mistaken for its own:

    min  |w|^2 / 2 + cost * (sum_own max(0, 1 - w.x)^2 + sum_rivals max(0, w.x)^2)

Hard negatives in place of all resources make the work linear (Jain et al., 2019, "Slice"). The
bias is fixed, so a resource that shares no term with a class scores 0 and need not be visited.
Solved by dual coordinate descent (Hsieh et al., 2008), and pruned as in DiSMEC.
"""

# mypy: allow-untyped-defs

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tagshelf.core.threads import parallel_map
from tagshelf.features.space import Features
from tagshelf.features.weighting import with_values
from tagshelf.learning.scorers.base import Explanation
from tagshelf.learning.scorers.inverted import Inverted
from tagshelf.learning.scorers.weights import compact
from tagshelf.svm.jit import arrays, kernel

COST = 0.5
PASSES = 4  # more change the weights, but not the ranking
FAINTEST = 0.01  # weight that is kept
MOST_WEIGHTS = 8_000_000  # in all, which bounds the model's size
_CHUNK = 256  # classes that a thread takes at once


@dataclass
class ShortlistSVM(Inverted):
    name = "shortlist svm"

    @classmethod
    def fit(
        cls,
        blocks: dict[str, float],
        X: sp.csr_array,
        truth: sp.csr_array,
        rivals: sp.csr_array,
        cost: float = COST,
        most: int = MOST_WEIGHTS,
    ) -> "ShortlistSVM":
        """`truth` and `rivals` are (resources, classes): which each has, and which it evokes."""
        signs = (2 * truth - with_values(rivals, np.ones(rivals.nnz))).T.tocsr()
        matrix, width = arrays(X), X.shape[1]

        def solve(start: int) -> sp.csr_array:
            some = signs[start : start + _CHUNK]
            cells = _solve(matrix, width, arrays(some), cost, PASSES, FAINTEST)
            return sp.csr_array(cells, (some.shape[0], width))

        chunks = [sp.csr_array((0, width), dtype=np.float32)]

        def pruned() -> sp.csr_array:
            chunks[:] = [sp.vstack(chunks, format="csr")]  # frees the parts first
            return compact(chunks.pop(), most)

        for chunk in parallel_map(solve, range(0, signs.shape[0], _CHUNK), ahead=8):
            chunks.append(chunk)
            if sum(chunk.nnz for chunk in chunks) > 2 * most:
                chunks.append(pruned())
        return cls(blocks, pruned().T.tocsr())

    def explain(self, features: Features, classes: np.ndarray) -> Explanation:
        return self.credit(features, classes)


@kernel
def _solve(matrix, width, problems, cost, passes, faintest):
    """Each row of `problems` lists resources: the class's own above 0, and its rivals below."""
    (indptr, indices, data), (starts, resources, signs) = matrix, problems
    w, ridge = np.zeros(width, np.float32), 0.5 / cost
    weights, terms = [np.float32(0)][:0], [np.int32(0)][:0]
    ends = np.zeros(len(starts), np.int32)
    for c in range(len(starts) - 1):
        rows, own = resources[starts[c] : starts[c + 1]], signs[starts[c] : starts[c + 1]] > 0
        alpha, order = np.zeros(len(rows)), np.arange(len(rows))
        moved = np.zeros(len(rows), np.bool_)
        np.random.seed(len(rows))  # Numba's own, for this thread
        for _ in range(passes if own.any() else 0):
            np.random.shuffle(order)
            for k in order:
                i, score, norm = rows[k], np.float32(0), np.float32(0)
                for p in range(indptr[i], indptr[i + 1]):
                    score += w[indices[p]] * data[p]
                    norm += data[p] * data[p]
                gradient = (score - 1 if own[k] else -score) + ridge * alpha[k]
                change = max(-gradient / (norm + ridge), -alpha[k])
                if change:
                    alpha[k] += change
                    moved[k] = True
                    step = np.float32(change if own[k] else -change)
                    for p in range(indptr[i], indptr[i + 1]):
                        w[indices[p]] += step * data[p]
        for i in rows[moved]:
            for j in indices[indptr[i] : indptr[i + 1]]:
                if abs(w[j]) >= faintest:
                    weights.append(w[j])
                    terms.append(np.int32(j))
                w[j] = 0
        ends[c + 1] = len(terms)
    return np.array(weights), np.array(terms), ends
