import polars as pl
import pytest

import tagshelf
from tagshelf.folksonomy import preparation
from tagshelf.folksonomy.statistics import statistics

BOOKS = {  # class, and each reader's tags
    "a": ("E184", ["usa", "usa to-read"]),
    "b": ("F1219", ["mexico", "aztecs"]),
    "c": ("PR6019", ["novel", "irish"]),
    "d": ("E99", ["usa", "read To-Read"]),
}


def read(scheme="lcc"):
    rows = [
        (f"u{i}", book, tag)
        for book, (_, readers) in BOOKS.items()
        for i, tags in enumerate(readers)
        for tag in tags.split()
    ]
    labels = pl.DataFrame({"resource": list(BOOKS), "category": [c for c, _ in BOOKS.values()]})
    tags = pl.DataFrame(rows, ["user", "resource", "tag"], orient="row")
    return tagshelf.read(tags, labels, scheme=scheme)


def test_status_tags_leave_untagged_bookmarks():
    figures = statistics(preparation.without_tags(read(), preparation.STATUS_TAGS))
    assert figures.tags == 5
    assert figures.coverage.row(-1)[:3] == ("bookmarks", 8, 7)


def test_the_steps_in_the_thesis_order():
    prepared = preparation.prepare(read(), min_users=2, min_class=2)
    # d has one tagger once its status tags are gone, c is alone in its class, and b joins E.
    assert prepared.categories.select("resource", "category").rows() == [(0, ["E"]), (1, ["E"])]
    assert prepared.counts().sum() == 7


def test_thresholds_that_leave_nothing_are_refused():
    with pytest.raises(tagshelf.InputError, match="the most is 2"):
        preparation.only_popular(read(), 100)
    with pytest.raises(tagshelf.InputError, match="--min-class"):
        preparation.without_rare_classes(read(), 5)


def test_only_lcc_has_e_and_f():
    with pytest.raises(tagshelf.InputError, match="--scheme lcc"):
        preparation.merge_e_and_f(read("paths"))
