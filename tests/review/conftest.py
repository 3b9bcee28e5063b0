from contextlib import ExitStack, closing

import numpy as np
import polars as pl
import pytest

import tagshelf
from tagshelf.review.desk import Desk
from tagshelf.review.store import Store


@pytest.fixture
def catalogue():
    """Makes resources r000, r001, … whose subject is their number modulo four."""

    def make(size=80, filed=40):
        random, subjects = (
            np.random.default_rng(0),
            ["Art", "Science/Biology", "Science/Físics", "Sport"],
        )
        return pl.DataFrame(
            {
                "resource": f"r{i:03}",
                "title": f"Volume {i}",
                "tags": ", ".join(f"t{i % 4}{x}" for x in random.choice(list("abcde"), 3, False)),
                "category": subjects[i % 4] if i < filed else "",
            }
            for i in range(size)
        )

    return make


@pytest.fixture
def file(tmp_path):
    return tmp_path / "review.db"


@pytest.fixture
def desk_for(file):
    """Opens a desk on the test's review file, and waits for its first model."""
    with ExitStack() as stack:

        def open_desk(*data, **options):
            store = stack.enter_context(closing(Store(file)))
            desk = stack.enter_context(closing(Desk(tagshelf.read(*data, **options), store)))
            desk.learning.wait()
            assert desk.learning.problem is None
            return desk

        yield open_desk
