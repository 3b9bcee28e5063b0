"""Small steps from counts to vectors. None changes the matrix that it is given."""

from copy import copy

import numpy as np
import scipy.sparse as sp


def with_values(matrix: sp.csr_array, values: np.ndarray) -> sp.csr_array:
    """The same cells, holding other values."""
    twin = copy(matrix)  # a new matrix would check the indices again, which takes far longer
    twin.data = values.astype(np.float32, copy=False)
    return twin


def per_cell(matrix: sp.csr_array, per_row: np.ndarray) -> np.ndarray:
    """Each row's value, once for each of its cells."""
    return per_row.repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def row_sums(matrix: sp.csr_array, values: np.ndarray) -> np.ndarray:
    """The sum over each row of one value per cell."""
    sums, filled = np.zeros(matrix.shape[0]), matrix.indptr[1:] > matrix.indptr[:-1]
    sums[filled] = np.add.reduceat(values, matrix.indptr[:-1][filled], dtype=float)
    return sums


def damped(counts: sp.csr_array) -> sp.csr_array:
    """log(1 + count): the thousandth user of a tag says less than the second."""
    return with_values(counts, np.log1p(counts.data))


def idf(frequency: np.ndarray, total: float) -> np.ndarray:
    """Smoothed inverse document frequency, which is never zero."""
    return (1 + np.log((1 + total) / (1 + frequency))).astype(np.float32)


def document_frequency(counts: sp.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def weighted(matrix: sp.csr_array, per_column: np.ndarray) -> sp.csr_array:
    return with_values(matrix, matrix.data * per_column[matrix.indices])


def unit_rows(matrix: sp.csr_array) -> sp.csr_array:
    lengths = np.sqrt(row_sums(matrix, matrix.data**2)).astype(np.float32)
    return with_values(matrix, matrix.data / per_cell(matrix, np.where(lengths > 0, lengths, 1)))


def normalised(rows: np.ndarray) -> np.ndarray:
    """`unit_rows` for a dense matrix."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))


def ranks(matrix: sp.csr_array) -> np.ndarray:
    """Each cell's place in its row from 0, largest first. Ties go to the earlier cell."""
    rows = per_cell(matrix, np.arange(matrix.shape[0]))
    place = np.empty(matrix.nnz, np.int64)
    place[largest_first(rows, matrix.data)] = np.arange(matrix.nnz)
    return place - matrix.indptr[rows]


def largest_first(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`np.lexsort((-values, rows))` in single precision, by one sort of whole numbers."""
    bits = (np.float32(0) - values.astype(np.float32)).view(np.int32)
    ordered = np.where(bits < 0, bits ^ 0x7FFFFFFF, bits)  # negative floats count backwards
    return np.argsort((rows.astype(np.int64) << 32) + ordered, kind="stable")


def take_rows(matrix: sp.csr_array, rows: np.ndarray) -> sp.csr_array:
    """`matrix[rows]`, which shares the matrix's memory if they are its first rows."""
    if not np.array_equal(rows, np.arange(len(rows))):
        return matrix[rows]
    end = matrix.indptr[len(rows)]
    cells = matrix.data[:end], matrix.indices[:end], matrix.indptr[: len(rows) + 1]
    return sp.csr_array(cells, (len(rows), matrix.shape[1]))


def only_cells(matrix: sp.csr_array, keep: np.ndarray) -> sp.csr_array:
    kept = np.flatnonzero(keep)
    indptr = kept.searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
    return sp.csr_array((matrix.data[kept], matrix.indices[kept], indptr), matrix.shape)


def top_k(matrix: sp.csr_array, k: int) -> sp.csr_array:
    """Each row's `k` largest cells."""
    if matrix.nnz <= k or not (long := np.diff(matrix.indptr) > k).any():
        return matrix
    keep = ~per_cell(matrix, long)
    keep[~keep] = ranks(matrix[long]) < k
    return only_cells(matrix, keep)
