import random

import numpy as np
import polars as pl
import pytest
from scipy import stats

import tagshelf
from tagshelf.classify.method import Method
from tagshelf.studies import STUDIES
from tagshelf.studies.draws import DEFAULT, Experiment, usual_sizes
from tagshelf.studies.outcome import Comparison, Plan
from tagshelf.studies.users import Descriptiveness

CLASSES = ["art/jazz", "art/opera", "science/physics", "science/botany"]


def tables(shuffled_labels=False):
    """Two users file by the class's name, and two give several random tags. Titles tell the top
    level, reviews tell nothing."""
    rng = random.Random(0)
    noise = [f"w{letter}" for letter in "abcdefghijkl"]
    tags, resources = [], []
    for i in range(80):
        top, name = CLASSES[i % 4].split("/")
        tags += [(user, f"r{i}", name) for user in ("c1", "c2")]
        tags += [(user, f"r{i}", tag) for user in ("d1", "d2") for tag in rng.sample(noise, 2)]
        category = rng.choice(CLASSES) if shuffled_labels else CLASSES[i % 4]
        resources.append((f"r{i}", category, f"About {top}", " ".join(rng.sample(noise, 6))))
    return [
        pl.DataFrame(tags, ["user", "resource", "tag"], orient="row"),
        pl.DataFrame(resources, ["resource", "category", "title", "review"], orient="row"),
    ]


@pytest.fixture(scope="module")
def collection():
    return tagshelf.read(*tables())


def run(name, collection, runs=1):
    outcome = tagshelf.study(name, collection, sizes=[40], runs=runs)
    assert outcome.results.columns[:5] == ["method", "size", "run", "accuracy", "level"]
    assert set(outcome.results.filter(method=DEFAULT)["level"]) == {1, 2}
    assert not outcome.results.drop("accuracy").is_duplicated().any()
    assert all(comparison.summary().height for comparison in outcome.comparisons)
    return outcome


def accuracy(outcome, method, **columns):
    return outcome.results.filter(method=method, **columns)["accuracy"].mean()


def test_svm_runs_the_six_classifiers_on_content(collection):
    outcome = tagshelf.study("svm", collection, sizes=[20, 40], runs=2)
    methods = outcome.results.filter(pl.col("method") != DEFAULT)
    assert methods["method"].n_unique() == 6 and methods.height == 6 * 2 * 2 * 2
    assert accuracy(outcome, "1-step-mSVM", level=1) == 1
    assert methods.filter(level=2)["accuracy"].max() < 0.7


def test_representations_are_the_seven(collection):
    outcome = run("representations", collection)
    assert outcome.results["method"].n_unique() == 7 + 1
    assert accuracy(outcome, "counts, all tags", scale="unit length") == 1


def test_sources_and_committees(collection):
    alone, together = run("sources", collection), run("committees", collection)
    assert alone.results["method"].unique(maintain_order=True).to_list() == [
        "tags",
        "content",
        "reviews",
        DEFAULT,
    ]
    assert accuracy(alone, "content", level=1) == 1 and accuracy(alone, "reviews", level=2) < 0.5
    assert together.results["method"].n_unique() == 7 + 1
    assert together.results.head(6).equals(alone.results.head(6))
    assert accuracy(together, "content + reviews", level=1) > accuracy(alone, "reviews", level=1)


def test_other_texts_stand_in_for_reviews():
    tags, resources = tables()
    outcome = run("sources", tagshelf.read(tags, resources.rename({"review": "description"})))
    assert set(outcome.results["method"]) == {"tags", "title", "description", DEFAULT}
    assert "no reviews" in outcome.notes[0]


def test_top_k_ends_where_all_tags_are_kept(collection):
    outcome = run("top-k", collection)
    assert outcome.results["k"].max() == 5
    assert accuracy(outcome, "counts, top k", k=5) == accuracy(outcome, "counts, all tags")


def test_weighting_leaves_out_what_needs_users(collection):
    assert {"TF-IRF", "TF-IUF", "TF-IBF"} < set(run("weighting", collection).results["method"])
    tags, resources = tables()
    outcome = run("weighting", tagshelf.read(tags.drop("user"), resources))
    assert "TF-IUF" not in outcome.results["method"]
    assert any("TF-IUF is left out" in note for note in outcome.notes)


def test_users_finds_the_planted_categorizers(collection):
    outcome = run("users", collection)
    few = {"measure": "TPP", "percent": 10, "level": 2}
    assert accuracy(outcome, "Categorizers", **few) == 1
    assert accuracy(outcome, "Describers", **few) < 0.5
    assert outcome.results.filter(percent=100, level=2)["accuracy"].n_unique() == 1
    subsets = outcome.tables[0].rows.filter(measure="TPP", percent=10)
    categorizers, describers = subsets["descriptiveness"]
    assert categorizers == 0 < describers
    assert subsets["covered"].to_list() == [1, 1]


def test_descriptiveness_is_the_cosine_of_tags_and_words():
    tags = [
        ("ann", "a", "Cats"),
        ("bob", "a", "cats"),
        ("bob", "a", "pets"),
        ("bob", "b", "dogs"),
        ("ann", "c", "x"),
    ]
    collection = tagshelf.read(
        pl.DataFrame(tags, ["user", "resource", "tag"], orient="row"),
        pl.DataFrame(
            {"resource": ["a", "b"], "title": ["CATS cat", "Dogs"], "review": ["<b>cats</b>", None]}
        ),
    )
    measure = Descriptiveness(collection, np.arange(3))
    assert measure(collection) == pytest.approx([2 * 2 / (5**0.5 * 5**0.5), 1])
    assert measure(collection.only_users(np.array([0]))) == pytest.approx([2 / 5**0.5, 0])


def test_random_labels_cannot_be_learned():
    results = tagshelf.study("sources", tagshelf.read(*tables(True)), sizes=[40], runs=3).results
    assert results.filter(level=2).group_by("method").mean()["accuracy"].max() < 0.4


def test_a_trial_is_what_the_classifier_does():
    collection = tagshelf.read(*tables(True))
    method = Method(sources=("tags", "reviews"), weighting="ibf")
    experiment = Experiment(collection, Plan((40,), 1))
    experiment.run("ours", experiment.examples(method))
    train = experiment.draws[40, 1].train
    classifier = tagshelf.Classifier(method).fit(collection.only_filed(train))
    scored = classifier.evaluate(collection.only_filed(experiment.draws[40, 1].test))
    assert experiment.results.filter(level=2)["accuracy"].item() == scored.accuracy


def test_draws_never_touch_the_fixed_test_set(collection):
    draws = Experiment(collection, Plan((10, 30), 3), fixed_test=True).draws.values()
    assert len({tuple(draw.test) for draw in draws}) == 1
    assert len({tuple(draw.train) for draw in draws}) == 3 + 1
    for draw in draws:
        assert sorted([*draw.train, *draw.unlabelled, *draw.test]) == list(range(80))


def test_results_depend_on_the_seed_and_not_on_the_order_of_rows(collection):
    backwards = tagshelf.read(*(table.reverse() for table in tables()))
    first, same, other = (
        tagshelf.study("sources", data, sizes=[20], runs=1, seed=seed).results
        for data, seed in [(collection, 0), (backwards, 0), (collection, 1)]
    )
    assert first.equals(same) and not first.equals(other)


def test_usual_sizes_are_the_thesis_s_on_its_books():
    assert usual_sizes(27_299) == list(range(3000, 21001, 3000))


def test_paired_differences_agree_with_scipy():
    ours, theirs = [0.8, 0.7, 0.9, 0.85], [0.78, 0.69, 0.83, 0.86]
    rows = pl.DataFrame(
        {
            "method": ["a"] * 4 + ["b"] * 4,
            "size": 1,
            "run": [1, 2, 3, 4, 4, 3, 2, 1],
            "accuracy": ours + theirs[::-1],
        }
    )
    row = Comparison("", rows, baseline="b").summary().row(0, named=True)
    bounds = row["difference"] - row["interval"], row["difference"] + row["interval"]
    assert bounds == pytest.approx(tuple(stats.ttest_rel(ours, theirs).confidence_interval()))
    assert (row["mean"], row["deviation"]) == pytest.approx((np.mean(ours), np.std(ours, ddof=1)))


@pytest.mark.parametrize(
    ("name", "dropped", "sizes", "message"),
    [
        ("svm", [], [80], "--sizes from 10 to 79"),
        ("svm", ["category"], [], "nothing to learn from"),
        ("users", ["user"], [], "user column"),
        ("committees", ["title", "review"], [], "has only tags"),
        ("top-k", ["tag"], [], "no filed resource has any"),
        ("tea", [], [], ", ".join(STUDIES)),
    ],
)
def test_unsuitable_data_is_refused(name, dropped, sizes, message):
    given = [table.drop(dropped, strict=False) for table in tables()]
    with pytest.raises(tagshelf.InputError, match=message):
        tagshelf.study(name, tagshelf.read(*given[dropped == ["tag"] :]), sizes=sizes)
