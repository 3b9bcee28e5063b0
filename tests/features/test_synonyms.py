import random

import polars as pl

import tagshelf
from tagshelf.features.merging import propose_merges


def merges(*groups, everywhere=()):
    """Each group is two readers' tags for 20 resources of its own."""
    rng = random.Random(0)
    rows = []
    for g, readers in enumerate(groups):
        for resource in (f"r{g}-{i}" for i in range(20)):
            rows += [(f"u{u}", resource, t) for u, tags in enumerate(readers) for t in tags.split()]
            rows += [(tag, resource, tag) for tag in everywhere if rng.random() < 0.95]
    table = pl.DataFrame(rows, ["user", "resource", "tag"], orient="row")
    return propose_merges(tagshelf.read(table)).select("tag", "into", "why").rows()


def test_synonyms_mark_the_same_resources_from_different_hands():
    assert merges(("subversion", "svn"), ("salt pepper", "")) == [("svn", "subversion", "synonym")]


def test_tags_that_nearly_everything_has_are_not_synonyms():
    assert merges(("cats", ""), ("dogs", ""), ("fish", ""), everywhere=("fiction", "owned")) == []


def test_different_numbers_are_not_synonyms():
    assert merges(("1980s", "1990s"), ("cats", "")) == []
