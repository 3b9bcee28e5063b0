"""Scorers that are an inverted index from terms, so that their size follows their nonzeros."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from tagshelf.core import archive
from tagshelf.features.block import UNKNOWN
from tagshelf.features.space import Features, Vectors
from tagshelf.features.weighting import per_cell, with_values
from tagshelf.learning.products import look_up, top_products
from tagshelf.learning.scorers.base import BEST_FEW, Explanation, Scorer, Scores


@dataclass
class Inverted(Scorer):
    blocks: dict[str, float]  # those that it reads, side by side, each times this factor
    index: sp.csr_array  # (their features, classes), as `compact` gives it

    def __post_init__(self) -> None:
        self.index.indptr = self.index.indptr.astype(np.int64)  # or each call would convert it
        self.index.indices = self.index.indices.astype(np.int32, copy=False)

    def decision_function(self, features: Features) -> Scores:
        margins = self.margins(features.vectors)
        return Scores(margins, np.diff(margins.indptr) > 0)

    def margins(self, vectors: Vectors) -> sp.csr_array:
        """(resources, classes)"""
        return top_products(side_by_side(vectors, self.blocks), self.index, BEST_FEW)

    def credit(self, features: Features, columns: np.ndarray) -> Explanation:
        """What each term adds to its resource's column of the index; nothing for a column of -1."""
        credit, start = {}, 0
        for name, factor in self.blocks.items():
            cells = features.nonzeros[name]
            terms, wanted = cells.features[cells.values.indices], per_cell(cells.values, columns)
            credit[name] = np.zeros(len(terms))
            met = np.flatnonzero((terms != UNKNOWN) & (wanted >= 0))
            weights = look_up(self.index, terms[met] + start, wanted[met])
            credit[name][met] = factor * cells.values.data[met] * weights
            start += len(features.space.blocks[name].terms)
        return Explanation(credit)

    def state(self) -> dict[str, Any]:
        return super().state() | {"index": archive.packed(self.index)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**state | {"index": archive.sparse(*state["index"])})


def side_by_side(vectors: Vectors, blocks: Mapping[str, float]) -> sp.csr_array:
    parts = [with_values(vectors[name], vectors[name].data * by) for name, by in blocks.items()]
    return parts[0] if len(parts) == 1 else sp.hstack(parts, format="csr")
