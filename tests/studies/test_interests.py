import numpy as np
import polars as pl
import pytest

from tagshelf import InputError, read
from tagshelf.reports.study import write_study
from tagshelf.studies import interests, study
from tagshelf.studies.interests import DEFAULT, EVERYTHING, measures
from tagshelf.studies.trials import choose


@pytest.fixture(autouse=True)
def few_users(monkeypatch):
    monkeypatch.setattr(interests, "USERS", 2)


def folksonomy(community_tag):
    """Two readers with tags of their own, and a crowd of users too small to be tested."""
    rows = []
    for reader in "ann", "bob":
        for n in range(20):
            rows.append((reader, f"{reader}{n}", f"{reader}only"))
            rows.append((f"crowd{n % 5}{reader}", f"{reader}{n}", community_tag(reader, n)))
    return pl.DataFrame(rows, ["user", "resource", "tag"], orient="row")


def test_measures_of_a_worked_example():
    found = measures(np.array([1, 1, 1, 0, 1, 1, 0, 0], bool))
    assert found == pytest.approx(
        {"precision": 0.6, "recall": 0.75, "f1": 2 / 3, "accuracy": 5 / 8}
    )
    assert measures(np.zeros(4, bool)) == {"precision": 0, "recall": 0, "f1": 0, "accuracy": 0.5}


def test_donors_share_nothing_and_splits_are_balanced():
    collection = read(folksonomy(lambda reader, n: reader))
    trials, _ = choose(collection, np.ones(len(collection), bool), 10, seed=0)
    assert [(collection.users[t.user], collection.users[t.donor]) for t in trials] == [
        ("ann", "bob"),
        ("bob", "ann"),
    ]
    for train, test in trials[0].splits(3, seed=0):
        assert len(train) == 14
        assert sorted([*train, *test[:6]]) == list(range(20))
        assert (test[6:] >= 20).sum() == len(test) - 6 == 6


def test_a_users_own_tags_do_not_leak():
    """Others describe every resource alike, so only a leak could tell the two readers apart."""
    rows = folksonomy(lambda reader, n: "same").with_columns(
        user=pl.when(tag="same").then(pl.lit("crowd") + pl.col("resource")).otherwise("user")
    )
    results = study("interests", read(rows), runs=1).results
    assert results["method"].n_unique() == 12 + 2
    assert set(results["accuracy"]) == {0.5}


def test_the_whole_study_on_tags_and_pages(tmp_path):
    rows = folksonomy(lambda reader, n: f"{reader}topic")
    words = {"ann": "gardens and flowers", "bob": "engines and wheels"}
    html = "<title>{0}</title><p>This is a page that was written about {0}. <a href=x>{0}</a>"
    names = rows["resource"].unique()
    pages = pl.DataFrame({"resource": names, "html": [html.format(words[n[:3]]) for n in names]})
    outcome = study("interests", read(rows, pages), runs=2)
    by_method = outcome.results.group_by("method").agg(pl.col("f1").mean(), pl.len())
    f1, settings = (dict(by_method.select("method", name).rows()) for name in ("f1", "len"))
    assert f1[EVERYTHING] == pytest.approx(2 / 3)
    assert f1[DEFAULT] > 0.8
    assert {settings[name] for name in ("text", "anchor", "title", "fta-binary")} == {2 * 2 * 19}
    assert len(write_study(outcome, tmp_path)) == 8 + 3


def test_one_reader_is_not_enough():
    with pytest.raises(InputError, match="needs a user"):
        study("interests", read(folksonomy(lambda reader, n: "x").filter(user="ann")))
