import numpy as np
import polars as pl
import pytest

import tagshelf

CLASSES = ["arts/music", "arts/film", "science/physics", "science/biology"]


def _catalogue(size, seed=0, noise=0.5):
    """Resources whose tags and title words come from their class, its parent, or anywhere."""
    random = np.random.default_rng(seed)
    own = {
        path: ["".join(w) for w in np.random.default_rng(c).choice(list("bcdfgklmnprtvz"), (15, 7))]
        for c, path in enumerate(CLASSES)
    }

    def draw(path, count):
        family = [other for other in CLASSES if other[0] == path[0]]
        sources = [
            CLASSES if r < noise / 2 else family if r < noise else [path]
            for r in random.random(count)
        ]
        return [str(random.choice(own[random.choice(source)])) for source in sources]

    paths = random.choice(CLASSES, size, p=[0.4, 0.2, 0.2, 0.2]).tolist()
    return pl.DataFrame(
        {
            "resource": [f"r{seed}-{i:04}" for i in range(size)],
            "tags": [", ".join(draw(path, random.integers(1, 6))) for path in paths],
            "title": [" ".join(draw(path, 2)) for path in paths],
            "category": paths,
        }
    )


@pytest.fixture(scope="session")
def catalogue():
    return _catalogue


@pytest.fixture(scope="session")
def trained():
    return tagshelf.Classifier().fit(_catalogue(1200, noise=0.8))


@pytest.fixture(scope="session")
def unseen():
    return _catalogue(1500, seed=1, noise=0.8)
