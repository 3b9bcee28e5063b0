"""The classes of the most similar labelled resources, and of the most similar class means."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from tagshelf.features.space import Vectors
from tagshelf.features.weighting import per_cell, row_sums, unit_rows, with_values
from tagshelf.learning.products import largest, top_products
from tagshelf.learning.scorers.base import BEST_FEW
from tagshelf.learning.scorers.inverted import Inverted, side_by_side
from tagshelf.learning.scorers.weights import compact

NEIGHBOURS = 40
CHAMPIONS = 300  # resources listed under a term, so that a search takes the same time in any pile
MOST_POSTINGS = 4_000_000  # in all, which bounds the model's size
FEWEST_TERMS = 12  # that a resource is listed under, whatever that does to the bound
SHARPNESS = 3  # the power of its cosine with which a neighbour votes
ABSTENTION = 0.02  # a vote for nothing, so that a few distant neighbours do not look unanimous
CENTROID_TERMS = 100
MOST_CENTROID_WEIGHTS = 2_000_000


@dataclass
class Neighbours(Inverted):
    """k nearest neighbours, voting by similarity (Yang, 1999). The index leads to resources."""

    name = "neighbours"
    truth: sp.csr_array  # (those resources, classes)

    @classmethod
    def fit(cls, blocks: dict[str, float], X: sp.csr_array, truth: sp.csr_array) -> "Neighbours":
        """From vectors (resources, features), and ones (resources, classes)."""
        return cls(blocks, champion_lists(X), truth)

    def margins(self, vectors: Vectors) -> sp.csr_array:
        cosines = top_products(side_by_side(vectors, self.blocks), self.index, NEIGHBOURS)
        return top_products(votes(cosines), self.truth, BEST_FEW)


@dataclass
class Centroids(Inverted):
    """The cosine with each class's mean vector (Rocchio, 1971), which suits rare classes."""

    name = "centroids"

    @classmethod
    def fit(cls, blocks: dict[str, float], X: sp.csr_array, truth: sp.csr_array) -> "Centroids":
        means = unit_rows(top_products(truth.T.tocsr(), X, CENTROID_TERMS))
        return cls(blocks, compact(means.T.tocsr(), MOST_CENTROID_WEIGHTS))


def champion_lists(X: sp.csr_array) -> sp.csr_array:
    """(features, resources): for each term, those it weighs most in (Manning et al., 7.1.3)."""
    kept = largest(X, max(MOST_POSTINGS // max(X.shape[0], 1), FEWEST_TERMS))
    return compact(largest(kept.T.tocsr(), CHAMPIONS))


def votes(cosines: sp.csr_array) -> sp.csr_array:
    """Each neighbour's share of its resource's vote."""
    weights = cosines.data**SHARPNESS
    totals = np.asarray(row_sums(cosines, weights) + ABSTENTION)
    return with_values(cosines, weights / per_cell(cosines, totals))
