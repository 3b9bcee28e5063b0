import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.preprocessing import normalize


@pytest.fixture(scope="session")
def corpus():
    """Makes unit-length documents: words of their class's topic, among common and rare ones."""

    def make(n=300, k=4, seed=0, topical=0.4):
        random = np.random.default_rng(seed)
        y = random.permutation(n) % k
        topic = 10 * y[:, None] + random.integers(15, size=(n, 12))
        noise = random.zipf(1.2, size=(n, 12)) % 2000
        words = np.where(random.random((n, 12)) < topical, topic, 10 * k + noise)
        entries = np.ones(words.size, np.float32), (np.arange(n).repeat(12), words.ravel())
        return normalize(sp.csr_matrix(entries, shape=(n, 10 * k + 2000))), y

    return make
