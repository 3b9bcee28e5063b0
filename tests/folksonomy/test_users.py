import polars as pl
import pytest

import tagshelf
from tagshelf.folksonomy.users import KINDS, MEASURES, only_taggers, user_measures, user_subset


def read(**users):
    """Each user's bookmarks, as strings of one-letter tags."""
    rows = [
        (user, f"r{i}", tag)
        for user, bookmarks in users.items()
        for i, tags in enumerate(bookmarks)
        for tag in tags or [None]
    ]
    return tagshelf.read(pl.DataFrame(rows, ["user", "resource", "tag"], orient="row"))


def test_the_worked_example_and_an_untagged_bookmark():
    measures = user_measures(read(ann=["ab", "a", "ac", ""]))
    assert measures.select(MEASURES).row(0) == pytest.approx((5 / 3, 1, 2 / 3))


@pytest.mark.parametrize(("commonest", "orphan"), [(100, 1 / 3), (101, 2 / 3)])
def test_orphans_are_measured_against_the_commonest_tag(commonest, orphan):
    collection = read(ann=["a"] * commonest + ["b", "b", "c"])
    assert user_measures(collection)["orphan"].item() == pytest.approx(orphan)


# In rising order of TPP, they hold 2, 1, 6 and 11 of the 20 assignments.
FOUR = {
    "ann": ["a", "a"],
    "bob": ["b"],
    "cy": ["ab"] * 3,
    "di": ["abcd", "abcd", "abc"],
    "ed": [""],
}


@pytest.mark.parametrize(
    ("kind", "share", "names"),
    [
        ("categorizers", 0.1, ["ann"]),
        ("categorizers", 0.15, ["ann", "bob"]),
        ("categorizers", 0.2, ["ann", "bob", "cy"]),
        ("describers", 0.1, ["di"]),
        ("describers", 0.9, ["di", "cy", "ann"]),
    ],
)
def test_subsets_are_cut_by_assignments_and_ties_by_name(kind, share, names):
    measures = user_measures(read(**FOUR))
    assert measures["user"].gather(user_subset(measures, kind, "tpp", share)).to_list() == names


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("measure", MEASURES)
def test_both_ends_give_everything_at_100_percent(kind, measure):
    collection = read(**FOUR)
    assert (only_taggers(collection, kind, measure, 1).counts() != collection.counts()).nnz == 0


def test_vectors_are_rebuilt_from_the_subset():
    counts = only_taggers(read(**FOUR), "categorizers", "tpp", 0.15).counts()
    assert counts.toarray().tolist() == [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]


def test_data_without_users_is_refused():
    collection = tagshelf.read(pl.DataFrame({"resource": ["a"], "tag": ["x"]}))
    with pytest.raises(tagshelf.InputError, match="user column"):
        only_taggers(collection, "describers")
