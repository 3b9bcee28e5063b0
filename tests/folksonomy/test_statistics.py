import math
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import combinations
from statistics import mean

import polars as pl
import pytest
from scipy import stats

import tagshelf
from tagshelf.folksonomy import assignments, personomies
from tagshelf.folksonomy.statistics import statistics

START = datetime(2011, 1, 1)


def read(bookmarks, filed=()):
    """`bookmarks` are (user, resource, tags, day)."""
    rows = [
        (user, resource, tag, START + timedelta(day))
        for user, resource, tags, day in bookmarks
        for tag in tags or [None]
    ]
    tables = [pl.DataFrame(rows, ["user", "resource", "tag", "time"], orient="row")]
    if filed:
        tables.append(pl.DataFrame({"resource": list(filed), "category": "shelf"}))
    return tagshelf.read(*tables)


def one_resource(*tag_lists):
    # Later bookmarks belong to earlier names, so that only the times can give the order.
    return read([(f"u{9 - i}", "r", tags.split(), i) for i, tags in enumerate(tag_lists)])


def test_the_example_of_section_1_1_2():
    figures = statistics(
        one_resource(
            "social-tagging research thesis", "social-tagging social-bookmarking phd thesis"
        )
    )
    assert figures.commonest.select("tag", "bookmarks").rows() == [
        ("social-tagging", 2),
        ("thesis", 2),
        ("phd", 1),
        ("research", 1),
        ("social-bookmarking", 1),
    ]


def test_the_example_of_novelty():
    assert statistics(one_resource("tag1 tag2", "tag2 tag3")).novelty["share"].to_list() == [1, 0.5]


def test_table_5_1():
    figures = statistics(
        one_resource(
            "photo photography images pictures",
            "photo web2.0 social tools blog",
            "cloud pictures sharing",
            "flickr photos",
            "photo sharing tool",
        )
    )
    assert figures.novelty["share"].to_list() == pytest.approx([1, 4 / 5, 2 / 3, 1, 1 / 3])
    assert figures.rank_profile["share"].to_list() == pytest.approx(
        [1, 2 / 3, 2 / 3] + [1 / 3] * 10
    )
    assert figures.coverage["tagged"].to_list() == [1, 5, 5]


def test_profiles_end_at_100():
    figures = statistics(read([(f"u{i}", "r", ["old", f"t{i}"], i) for i in range(300)]))
    assert figures.novelty["share"].to_list() == [1] + [0.5] * 99
    assert figures.rank_profile["share"].to_list() == pytest.approx([1] + [1 / 300] * 99)


def test_summed_counts_say_what_they_cannot_tell():
    table = pl.DataFrame({"resource": ["a", "a", "b"], "tag": ["x", "y", "x"], "count": [8, 2, 4]})
    figures = statistics(tagshelf.read(table))
    assert figures.assignments == 14
    assert figures.coverage.select("unit", "tagged").rows() == [("resources", 2), ("bookmarks", 12)]
    assert figures.rank_profile["share"].to_list() == [1, 0.25]
    assert figures.users.is_empty() and figures.novelty.is_empty()
    for missing in "no users", "summed", "no times":
        assert missing in " ".join(figures.notes)


def test_no_tags_are_refused():
    with pytest.raises(tagshelf.InputError, match="no tags"):
        statistics(tagshelf.read(pl.DataFrame({"resource": ["a"], "title": ["A"]})))


@pytest.fixture(params=range(6))
def sample(request, monkeypatch):
    """A random folksonomy, counted in many parts and buckets."""
    monkeypatch.setattr(assignments, "PART_ROWS", 150)
    monkeypatch.setattr(personomies, "BUCKET_ROWS", 200)
    rng = random.Random(request.param)
    pairs = {(f"u{rng.randrange(25):02}", f"r{int(rng.expovariate(0.05))}") for _ in range(300)}
    every = [
        (
            *pair,
            {f"t{int(rng.expovariate(0.08))}" for _ in range(rng.randrange(5))},
            rng.randrange(9),
        )
        for pair in sorted(pairs)
    ]
    rng.shuffle(every)
    every.append(("idle", "bare", set(), 0))
    filed = {resource for _, resource, _, _ in every if resource[-1] in "123e"}
    return [b for b in every if b[2]], every, filed, statistics(read(every, filed))


def vocabularies(bookmarks):
    """For each unit, the tags of each of its members."""
    units = {unit: defaultdict(set) for unit in ("resources", "users", "bookmarks")}
    for user, resource, tags, _ in bookmarks:
        for members, key in zip(units.values(), (resource, user, (user, resource)), strict=True):
            members[key] |= tags
    return units


def test_counts_agree_with_a_naive_reference(sample):
    tagged, every, filed, figures = sample
    units, totals = vocabularies(tagged), vocabularies(every)
    carried = {u: Counter(t for tags in m.values() for t in tags) for u, m in units.items()}
    tags = sorted(carried["resources"])
    assert (figures.tags, figures.assignments) == (len(tags), sum(len(b[2]) for b in tagged))

    on_filed = {
        "resources": len(filed & set(units["resources"])),
        "users": None,
        "bookmarks": sum(resource in filed for _, resource, _, _ in tagged),
    }
    assert figures.coverage.drop("unfiled").rows() == [
        (u, len(totals[u]), len(m), on_filed[u], pytest.approx(mean(map(len, m.values()))))
        for u, m in units.items()
    ]
    top = sorted(tags, key=lambda tag: -carried["bookmarks"][tag])[:10]
    assert figures.commonest.rows() == [(t, *(c[t] for c in carried.values())) for t in top]
    for unit, counts in carried.items():
        ranked = [n / len(units[unit]) for _, n in counts.most_common()]
        expected = [ranked[rank - 1] for rank in figures.usage["rank"]]
        assert figures.usage[unit].to_list() == pytest.approx(expected)

    assert figures.spread.height == 3
    for a, b, *shares in figures.spread.iter_rows():
        gaps = [carried[a][tag] - carried[b][tag] for tag in tags]
        signs = mean(g > 0 for g in gaps), mean(g == 0 for g in gaps), mean(g < 0 for g in gaps)
        assert shares == pytest.approx(signs)

    weights = [[math.log(len(units[u]) / carried[u][tag]) for tag in tags] for u in units]
    for row, (a, b) in zip(figures.correlations.rows(), combinations(weights, 2), strict=True):
        assert row[2:] == pytest.approx((stats.pearsonr(a, b)[0], stats.spearmanr(a, b)[0]))


def test_profiles_agree_with_a_naive_reference(sample):
    tagged, _, _, figures = sample
    ranks, novelty = defaultdict(list), defaultdict(list)
    for resource in {b[1] for b in tagged}:
        seen = Counter()
        own = sorted((day, user, tags) for user, r, tags, day in tagged if r == resource)
        for position, (_, _, tags) in enumerate(own, 1):
            novelty[position].append(len(tags - set(seen)) / len(tags))
            seen.update(tags)
        for rank, (_, count) in enumerate(seen.most_common(), 1):
            ranks[rank].append(count / max(seen.values()))
    for table, shares in (figures.rank_profile, ranks), (figures.novelty, novelty):
        assert table.rows() == [(k, pytest.approx(mean(v)), len(v)) for k, v in shares.items()]


def test_user_measures_agree_with_a_naive_reference(sample):
    tagged, _, _, figures = sample
    for user, *measures in figures.users.select("user", "tpp", "trr", "orphan").iter_rows():
        own = [tags for u, _, tags, _ in tagged if u == user]
        uses = Counter(tag for tags in own for tag in tags)
        if not own:
            assert measures == [None] * 3
            continue
        orphan = mean(n <= math.ceil(max(uses.values()) / 100) for n in uses.values())
        assert measures == pytest.approx([uses.total() / len(own), len(uses) / len(own), orphan])
