"""More classes than validation keeps for a resource, and more than the dense solver takes."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

import tagshelf
from tagshelf.learning.scorers import members
from tagshelf.learning.scorers.hyperplanes import shortlist_svm


def resources(classes, each, seed):
    """Half of a resource's tags are its class's own, and the others are common to all."""
    random = np.random.default_rng(seed)
    own = np.arange(classes).repeat(each)
    tags = [
        [f"own{6 * c + k}" for k in random.choice(6, 4, replace=False)]
        + [f"any{k}" for k in random.choice(300, 4, replace=False)]
        for c in own
    ]
    ids, paths = [f"{seed}-{i}" for i in range(len(own))], [f"p{c // 20}/c{c}" for c in own]
    return pl.DataFrame({"resource": ids, "tags": map(", ".join, tags), "category": paths})


@pytest.mark.parametrize("classes", [150, members.DENSE_CLASSES + 100])
def test_they_are_filed_explained_and_saved(classes, tmp_path):
    classifier = tagshelf.Classifier().fit(resources(classes, 3, 0))
    new = resources(classes, 1, 1)
    answers = classifier.predict(new.drop("category")).join(new, "resource")
    right = (answers["category"] == answers["category_right"]).mean()
    assert right > 0.97
    assert answers["confidence"].mean() == pytest.approx(right, abs=0.1)
    assert classifier.validation.accuracy > 0.9
    assert answers["because"].str.starts_with("tags: own").mean() > 0.97
    classifier.save(tmp_path / "model")
    again = tagshelf.Classifier.load(tmp_path / "model").predict(new.drop("category"))
    assert again.equals(classifier.predict(new.drop("category")))


def test_nothing_is_dense_in_resources_or_terms_times_classes():
    classes = 5_000
    collection = tagshelf.read(resources(classes, 3, 0))
    tracemalloc.start()
    try:
        tagshelf.Classifier().fit(collection, workers=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * classes * classes * 4  # one such matrix of float32


def test_pruned_weights_shrink_the_file_and_leave_every_term_familiar(tmp_path, monkeypatch):
    data, new = resources(150, 6, 0), resources(150, 1, 1)
    whole = tagshelf.Classifier().fit(data)
    monkeypatch.setattr(members, "MOST_WEIGHTS", 20_000)
    monkeypatch.setattr(members, "CLASS_WEIGHTS", 0)
    pruned = tagshelf.Classifier().fit(data)
    committees = [own._model.ensemble.committee for own in (whole, pruned)]
    assert committees[1].weights.nnz <= 20_000 < committees[0].weights.nnz / 2
    assert np.array_equal(committees[0].met, committees[1].met)
    assert pruned.evaluate(new).accuracy > 0.97
    whole.save(tmp_path / "whole")
    pruned.save(tmp_path / "pruned")
    assert (tmp_path / "pruned").stat().st_size < (tmp_path / "whole").stat().st_size


def test_a_resource_is_no_rival_of_its_own_second_class():
    truth = sp.csr_array(np.array([[0.5, 0.5, 0], [0, 0, 1]], np.float32))
    X = sp.csr_array(np.array([[0.8, 0, 0.6], [0, 0.8, 0.6]], np.float32))
    margins = (X @ shortlist_svm(truth, X, members.Parameters("", {}, 2))).toarray()
    assert margins[0, :2].min() > 0.7 and margins[0, 2] < 0.2
