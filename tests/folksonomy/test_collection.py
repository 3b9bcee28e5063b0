from collections import Counter, defaultdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagshelf
from tagshelf.folksonomy import assignments, spool
from tagshelf.folksonomy.batch import Batch
from tagshelf.folksonomy.collector import Collector
from tagshelf.folksonomy.frequencies import frequencies
from tagshelf.folksonomy.numbering import Numbering
from tagshelf.folksonomy.tags import tag_key, tag_keys

TRIPLE = dict.fromkeys(["user", "resource", "tag"], pl.String)
TAGS = ["a", "A", "c++", "c#", "Ökonomie", "ökonomie", "null", "007", " x  y", "x y", "日本", None]
triples = st.lists(
    st.tuples(
        st.sampled_from(["u", "v", "w", None]), st.sampled_from("pqrstuv"), st.sampled_from(TAGS)
    ),
    min_size=1,
    max_size=60,
)


def collect(rows, size=7):
    collector = Collector()
    for piece in pl.DataFrame(rows, TRIPLE, orient="row").iter_slices(size):
        collector.add(Batch(assignments=piece))
    return collector.collection()


def counted(collection):
    cells = collection.counts().tocoo()
    return {
        (collection.keys[int(r)], collection.tags[int(t)]): n
        for r, t, n in zip(cells.row, cells.col, cells.data, strict=True)
    }


@pytest.mark.parametrize("cramped", [False, True])
@settings(derandomize=True, deadline=None, max_examples=40)
@given(rows=triples)
def test_counts_agree_with_a_naive_count(cramped, rows):
    with pytest.MonkeyPatch.context() as patch:
        if cramped:  # many parts, all on disk
            patch.setattr(assignments, "PART_ROWS", 4)
            patch.setattr(spool, "MEMORY_BYTES", 0)
        collection = collect(rows)
        found = counted(collection)
    tagged = [(user, resource, tag_key(tag)) for user, resource, tag in rows if tag]
    named = {row for row in tagged if row[0]}
    assert found == Counter(row[1:] for row in [*named, *(row for row in tagged if not row[0])])
    assert collection.keys.to_list() == sorted({row[1] for row in rows})


@settings(derandomize=True, deadline=None, max_examples=30)
@given(rows=triples)
def test_frequencies_agree_with_a_naive_count(rows):
    rows = [(user or "z", resource, tag) for user, resource, tag in rows]
    collection = collect(rows)
    for unit, pick in {
        "users": slice(0, 1),
        "resources": slice(1, 2),
        "bookmarks": slice(0, 2),
    }.items():
        carriers = defaultdict(set)
        for row in rows:
            if row[2]:
                carriers[tag_key(row[2])].add(row[pick])
        per_tag, total = frequencies(collection, unit)
        assert dict(zip(collection.tags, per_tag, strict=True)) == {
            t: len(c) for t, c in carriers.items()
        }
        assert total == len(set().union(*carriers.values()))


def test_numbering_survives_growth():
    numbering, random, seen = Numbering(), np.random.default_rng(0), []
    for size in (5, 50, 5_000, 50_000):
        strings = pl.Series([f"a rather long name {n}" for n in random.integers(0, 2 * size, size)])
        seen.append((strings, numbering(strings)))
    names = numbering.finish()
    assert names.is_unique().all()
    assert all(names.gather(numbers).equals(strings) for strings, numbers in seen)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=6)))
def test_both_ways_of_folding_tags_agree(tags):
    assert tag_keys(pl.Series(tags, dtype=pl.String)).to_list() == list(map(tag_key, tags))


def test_a_tag_is_shown_as_most_users_spelled_it():
    collection = collect([("u", "p", "NASA"), ("v", "p", "NASA"), ("w", "q", "nasa")])
    assert collection.tags.to_list() == ["nasa"]
    assert collection.spellings.to_list() == ["NASA"]


def test_a_review_overrides_an_export_and_a_machine_counts_for_nothing():
    collector = Collector()
    cells = {
        "resource": list("aabc"),
        "category": list("XYZW"),
        "origin": [None, "review", "machine", None],
    }
    collector.add(Batch(categories=pl.DataFrame(cells)))
    collection = collector.collection()
    assert collection.categories.select("resource", "category").rows() == [(0, ["Y"]), (2, ["W"])]
    assert collection.unfiled.tolist() == [1]


def test_batches_follow_the_order_asked_for(monkeypatch):
    monkeypatch.setattr(assignments, "PART_ROWS", 2)
    names = list("abcdefg")
    collection = tagshelf.read(pl.DataFrame({"resource": names, "tag": names, "title": names}))
    for rows in np.array([0, 2, 3, 6]), np.array([6, 0, 3, 3]):
        batches = [evidence for _, evidence in collection.batches(rows, 3)]
        assert [title for e in batches for title in e.texts["title"]] == [names[i] for i in rows]
        assert [e.tags[j] for e in batches for j in e.counts.indices] == [names[i] for i in rows]
