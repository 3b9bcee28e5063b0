import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def site():
    """Assignments of 60 users, each keen on one of 6 topics, and of 900 resources."""
    random, rows = np.random.default_rng(0), []
    for user in range(60):
        for n in random.choice(150, 50, replace=False):
            topic = user % 6 if random.random() < 0.9 else random.integers(6)
            tags = [f"{'abcdef'[topic]}{'klmnopqrst'[i]}x" for i in random.integers(10, size=2)]
            rows += [(f"u{user}", f"{topic}-{n}", tag) for tag in [*tags, "stuff"]]
    return pl.DataFrame(rows, ["user", "resource", "tag"], orient="row").unique(maintain_order=True)


@pytest.fixture(scope="session")
def split(site):
    """The history, the candidates as others tagged them, and the hidden bookmarks of u0 to u11."""
    is_new = pl.col("resource").str.contains("[012]$")
    tested = pl.col("user").is_in([f"u{i}" for i in range(12)])
    return site.filter(~is_new), site.filter(is_new, ~tested), site.filter(is_new, tested)
