"""Sparse weights, pruned to those that matter and laid out for quick products."""

import numpy as np
import scipy.sparse as sp

from tagshelf.features.weighting import only_cells, per_cell, with_values

FULL = 1 / 100  # of a row: from here a dense product beats a sparse one
ROOM = 2  # dense cells for each nonzero, at most
HEAVIEST = float(np.finfo(np.float16).max)  # weight; past it, half precision is infinite
_RARE, _EMPTY = -1, -2
_CHUNK = 5_000  # cells of rare features that are multiplied at once


class Weights:
    """(features, classes). Common features bear on most classes, so their rows are kept dense."""

    def __init__(self, matrix: sp.csr_array, least_room: int = 0) -> None:
        """The dense rows may always take `least_room` cells, which pays over many calls."""
        sizes, width = np.diff(matrix.indptr), matrix.shape[1]
        most = max(ROOM * matrix.nnz, least_room) // max(width, 1)
        fewest = np.partition(sizes, -most - 1)[-most - 1] if most < len(sizes) else 0
        common = sizes > max(fewest, FULL * width)
        self.matrix, self._dense = matrix, matrix[common].toarray()
        # Each feature's place in `_dense`, and last that of an unknown one.
        places = np.select([common, sizes > 0], [common.cumsum() - 1, _RARE], _EMPTY)
        self._places = np.append(places, _EMPTY).astype(np.int32)

    def times(
        self, rows: np.ndarray, features: np.ndarray, values: np.ndarray, height: int
    ) -> np.ndarray:
        """The dense product with a matrix of these cells. No row's sums depend on another row."""
        places = self._places.take(features)
        common = np.flatnonzero(places >= 0)
        cells = values.take(common), (rows.take(common), places.take(common))
        product = sp.coo_array(cells, (height, len(self._dense))) @ self._dense
        sums = np.asarray(product).reshape(height * self.matrix.shape[1])
        # SciPy's sparse product would take longer to set up than a single resource does in all.
        rare = np.flatnonzero(places == _RARE)
        for some in np.array_split(rare, len(rare) // _CHUNK + 1):
            starts = self.matrix.indptr[features[some]]
            sizes = self.matrix.indptr[features[some] + 1] - starts
            own = np.arange(sizes.sum()) + (starts + sizes - sizes.cumsum()).repeat(sizes)
            targets = (rows[some] * np.int64(self.matrix.shape[1])).repeat(sizes)
            amounts = values[some].repeat(sizes) * self.matrix.data[own]
            np.add.at(sums, targets + self.matrix.indices[own], amounts)
        return sums.reshape(height, self.matrix.shape[1])

    def at(self, features: np.ndarray, classes: np.ndarray) -> np.ndarray:
        places, found = self._places.take(features), np.zeros(len(features), np.float32)
        common = np.flatnonzero(places >= 0)
        found[common] = self._dense[places[common], classes[common]]
        if len(rare := np.flatnonzero(places == _RARE)):
            found[rare] = self.matrix[features[rare], classes[rare]]
        return found


def compact(
    matrix: sp.csr_array, most: int | None = None, say: np.ndarray | None = None
) -> sp.csr_array:
    """At most its `most` weightiest cells, at the half precision in which they are saved.

    `say` is how much each row's weights count in that choice.
    """
    if most is not None and matrix.nnz > most:
        sizes = np.abs(matrix.data) * (1 if say is None else per_cell(matrix, say))
        matrix = only_cells(matrix, sizes > np.partition(sizes, -most - 1)[-most - 1])
    return with_values(matrix, matrix.data.clip(-HEAVIEST, HEAVIEST).astype(np.float16))
