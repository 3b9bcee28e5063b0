"""Finding a class's own names in a resource, as MLLM and Maui do. This needs no labels."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tagshelf.features.space import Features, Vectors
from tagshelf.features.weighting import per_cell, with_values
from tagshelf.learning.products import largest, top_products
from tagshelf.learning.scorers.base import BEST_FEW, Explanation
from tagshelf.learning.scorers.inverted import Inverted
from tagshelf.learning.scorers.weights import compact


@dataclass
class NameMatch(Inverted):
    """A class scores by the best of its names. The index leads to names."""

    name = "name match"
    owners: np.ndarray  # (names,): the class of each, in order
    whole: bool  # score the share of the name that is present, and not the cosine with it

    @classmethod
    def fit(cls, block: str, names: sp.csr_array, owners: np.ndarray, whole: bool) -> "NameMatch":
        """From the names' unit vectors (names, the block's features). Every class has a name."""
        weights = with_values(names, names.data**2) if whole else names
        return cls({block: 1.0}, compact(weights.T.tocsr()), owners, whole)

    def margins(self, vectors: Vectors) -> sp.csr_array:
        found = self._matches(vectors)
        cells = found.data, self.owners[found.indices], found.indptr
        return largest(sp.csr_array(cells, (found.shape[0], self.owners[-1] + 1)), BEST_FEW)

    def explain(self, features: Features, classes: np.ndarray) -> Explanation:
        return self.credit(features, self.best_names(features, classes)[0])

    def best_names(self, features: Features, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For one class of each resource, its name that matches best, or -1; and its score."""
        found = self._matches(features.vectors)
        own = np.flatnonzero(self.owners[found.indices] == per_cell(found, classes))
        rows, first = np.unique(per_cell(found, np.arange(len(classes)))[own], return_index=True)
        names, scores = np.full(len(classes), -1), np.zeros(len(classes))
        names[rows], scores[rows] = found.indices[own[first]], found.data[own[first]]
        return names, scores

    def _matches(self, vectors: Vectors) -> sp.csr_array:
        query = vectors[next(iter(self.blocks))]
        if self.whole:  # the small second part ranks whole names by their weight in the resource
            query = with_values(query, 1 + query.data / 10)
        return top_products(query, self.index, BEST_FEW)
