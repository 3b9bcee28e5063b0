import numpy as np
import pytest
import scipy.sparse as sp

from tagshelf.core import archive
from tagshelf.learning.scorers.weights import Weights, compact


def skewed(seed):
    """Rows from empty to full."""
    random = np.random.default_rng(seed)
    present = random.random((60, 40)) < np.linspace(0, 1, 60)[:, None] ** 8
    return (random.normal(size=present.shape) * present).astype(np.float32)


@pytest.mark.parametrize("least_room", [0, 10_000])
@pytest.mark.parametrize("seed", range(5))
def test_products_and_cells_are_those_of_the_dense_matrix(seed, least_room):
    dense, vectors = skewed(seed), skewed(seed + 10).T
    weights = Weights(sp.csr_array(dense), least_room)
    sums = weights.times(*sp.find(vectors), len(vectors))
    assert sums == pytest.approx(vectors @ dense, abs=1e-4)
    assert np.array_equal(weights.times(*sp.find(vectors[7:8]), 1)[0], sums[7])
    features, classes = np.indices(dense.shape).reshape(2, -1)
    assert np.array_equal(weights.at(features, classes), dense.ravel())


def test_pruning_keeps_the_weights_with_most_say():
    matrix = sp.csr_array([[4.0, -1], [-3, 2]])
    assert compact(matrix, 2).toarray().tolist() == [[4, 0], [-3, 0]]
    assert compact(matrix, 2, np.array([1, 10])).toarray().tolist() == [[0, 0], [-3, 2]]


@pytest.mark.parametrize("width", [40, 256, 70_000])
@pytest.mark.parametrize("halved", [False, True])
def test_saving_shrinks_a_matrix_only_where_nothing_is_lost(tmp_path, width, halved):
    matrix = sp.csr_array(skewed(0) * 1000)
    matrix = sp.hstack([sp.csr_array((60, width - 40), dtype=np.float32), matrix], format="csr")
    matrix = compact(matrix) if halved else matrix
    archive.save(tmp_path / "m", "test", [], {"matrix": matrix})
    loaded = archive.load(tmp_path / "m", "test", [], lambda content: content["matrix"])
    assert loaded.dtype == np.float32 and not (loaded != matrix).nnz
    assert archive.packed(matrix)[0].itemsize == (2 if halved else 4)


def test_a_weight_beyond_half_precision_stays_finite():
    """Naive Bayes gives such to the few resources with any words among very many."""
    assert compact(sp.csr_array([[1e5, -1e5]])).data.tolist() == [65504, -65504]
