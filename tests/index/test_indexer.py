import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

from tagshelf import Evidence, Indexer, InputError, read
from tagshelf.features.renaming import with_merges
from tagshelf.index import reranker, subjects
from tagshelf.index.evaluation import IndexingEvaluation
from tagshelf.index.model import Cutoff
from tagshelf.learning.products import largest, look_up, top_products
from tagshelf.taxonomy import Vocabulary


def test_two_true_subjects_are_both_likely_and_each_has_its_reason(indexer, corpus):
    table = indexer.predict(corpus.new).filter(resource="n1")
    assert table.columns == ["resource", "category", "confidence", "label", "title", "because"]
    reasons = dict(table.select("label", "because").rows())
    assert reasons == {"whaling": "words: harpoon", "pottery": "words: kiln"}
    assert table["confidence"].min() > 0.8


def test_a_subject_in_no_record_is_found_by_its_label(indexer, corpus):
    found = indexer.predict(corpus.new, limit=7).filter(resource="n2", label="glaciers")
    assert found["because"][0].startswith("matches: glaciers")


def test_labels_and_synonyms_alone_give_modest_answers_and_never_a_deprecated_one():
    concepts = {
        "urn:a": {"labels": {"en": "cats", "fi": "kissat"}, "synonyms": ["felines"]},
        "urn:b": {"labels": {"en": "dogs", "fi": "koirat"}},
        "urn:c": {"labels": {"en": "felines"}, "deprecated": True},
    }
    texts = pl.DataFrame({"resource": ["a", "b"], "title": ["Wild felines", "Koirat"]})
    collection = read(texts, scheme=Vocabulary(concepts))
    table = Indexer(language="fi").fit(collection).predict(collection)
    assert table.select("resource", "label").rows() == [("a", "kissat"), ("b", "koirat")]
    assert table["confidence"].max() <= 0.5


def test_answers_do_not_depend_on_the_batch_or_on_saving(indexer, model, monkeypatch):
    texts = ["harpoon kiln", "", "gambit glaciers"]
    together = indexer.suggest(Evidence.of([[]] * 3, text=texts), 5)
    loaded = Indexer.load(model)
    monkeypatch.setattr("tagshelf.index.model.EXPLAINED", 2)
    assert together == [loaded.suggest(Evidence.of([[]], text=[text]), 5)[0] for text in texts]
    assert [bool(found) for found in together] == [True, False, True]


def test_a_precision_holds_on_new_records_and_learned_ones_are_not_scored(indexer, corpus):
    figures = indexer.evaluate(read(corpus.train, corpus.test, scheme=indexer.scheme))
    assert 90 <= figures.resources <= 100
    assert figures.calibration_error < 0.05
    kept = next(row for row in figures.precisions if row["asked"] == 0.9)
    assert kept["precision"] >= 0.9 and kept["recall"] > 0.8
    with pytest.raises(InputError, match="learned from every one"):
        indexer.evaluate(corpus.train)


def test_long_texts_with_one_cover_page_are_not_taken_for_learned_ones(corpus):
    def papers(seed):
        text = "All rights reserved by the university. " * 30 + pl.col("title")
        return corpus.records(30, seed).select("resource", "category", text=text)

    assert Indexer(language="en").fit(papers(0)).evaluate(papers(1)).resources == 30


def test_a_given_fold_scores_as_a_model_trained_without_it_does(corpus):
    old, new = corpus.records(120, 0), corpus.records(40, 1)
    both = pl.concat([old.with_columns(fold=pl.lit("")), new.with_columns(fold=pl.lit("test"))])
    found = Indexer(language="en").validate(read(both, scheme=corpus.vocabulary))
    hidden = read(old, new.drop("category"), scheme=corpus.vocabulary)
    expected = Indexer(language="en").fit(hidden).evaluate(new)
    assert (found.protocol, found.resources) == ("the data's one fold", 40)
    assert found.measures == pytest.approx(expected.measures)
    assert (found.precisions, found.subjects) == (expected.precisions, expected.subjects)


def test_a_tag_that_only_one_fold_has_is_not_even_known_by_name_there():
    rows = [(f"{tag}{i}", f"{tag} {i}", [tag], tag) for tag in ("oven", "bike") for i in range(9)]
    table = pl.DataFrame(rows, ["resource", "title", "tags", "fold"], orient="row")
    figures = Indexer(tags=True, language="en").validate(table)
    assert figures.protocol == "cross-validation on the data's 2 folds"
    assert (figures.resources, figures.measures["Recall@5"]) == (18, 0)
    assert Indexer(tags=True, language="en").validate(table.drop("fold")).measures["Recall@5"] == 1


def test_shuffled_subjects_cannot_be_learned(corpus):
    """Held-out subjects must reach no scorer."""
    records = corpus.records(300, 0).unique("resource", keep="first", maintain_order=True)
    records = records.with_columns(pl.col("category").shuffle(0))
    assert Indexer(language="en").validate(records).measures["Precision@1"] < 0.27  # chance: 1/6


def test_the_networks_learn_what_a_logistic_model_cannot():
    random = np.random.default_rng(0)
    predictors = random.normal(size=(9_000, 2)).astype(np.float32)
    right = predictors[:, 0] * predictors[:, 1] > 0
    part = np.arange(len(right)) % reranker.NETWORKS
    fitted, held = reranker.Reranker.fit(predictors, right, 0 * part, part, 0)
    assert np.mean((held > 0.5) == right) > 0.9
    assert np.mean((fitted.predict_proba(predictors) > 0.5) == right) > 0.9


def test_tags_come_from_the_site_and_are_never_a_status():
    rows = [
        (f"https://{site}.example/{i}", f"Page {i}", [tag, "to-read"])
        for i in range(15)
        for site, tag in [("aaa", "Food/Drink"), ("bbb", "cycling")]
    ]
    rows += [("https://aaa.example/new", "Another", ["to-read"])]
    collection = read(pl.DataFrame(rows, ["url", "title", "tags"], orient="row"))
    table = Indexer(tags=True).fit(collection).predict(collection, limit=5)
    assert table["tag"][0] == "Food/Drink" and "to-read" not in table["tag"]
    assert "aaa.example" in table["because"][0]


def test_a_missing_subject_is_added_and_none_is_repeated(corpus):
    records = corpus.records(200, 0)
    extra = pl.DataFrame([("x", "harpoon kiln", corpus.uris[0])], records.columns, orient="row")
    collection = read(pl.concat([records, extra]), scheme=corpus.vocabulary)
    added = pl.concat(
        Indexer(language="en").fit(collection).complete(collection, Cutoff(None, 0.5))
    )
    assert added.filter(resource="x")["label"].to_list() == ["pottery"]
    assert added.join(records, ["resource", "category"]).is_empty()


def test_approved_merges_are_saved_with_a_tag_model(tmp_path):
    rows = [(f"r{i}", f"rocket {i}", [tag]) for i, tag in enumerate(["sf", "sci-fi"] * 5)]
    table = pl.DataFrame(rows, ["resource", "title", "tags"], orient="row")
    Indexer(tags=True).fit(with_merges(read(table), {"sf": "sci-fi"})).save(tmp_path / "m")
    loaded = Indexer.load(tmp_path / "m")
    assert list(loaded.categories) == [("sci-fi",)]
    assert loaded.predict(table, np.arange(10), limit=5).is_empty()  # `sf` is that tag already


def test_too_much_for_the_memory_is_refused_with_the_numbers(corpus, monkeypatch):
    monkeypatch.setattr(subjects, "memory", lambda: 1e6)
    with pytest.raises(InputError, match="300 resources and 7 subjects"):
        Indexer().fit(read(corpus.train, scheme=corpus.vocabulary))


def test_as_many_are_suggested_as_their_chances_justify():
    chances = np.array([[0.9, 0.8, 0.1], [0.3, 0.05, 0.01], [0.05, 0.01, 0]])
    assert Cutoff().keeps(chances).sum(axis=1).tolist() == [2, 1, 0]
    assert Cutoff(3).keeps(chances).sum(axis=1).tolist() == [3, 3, 2]
    assert Cutoff(1, 0.3).keeps(chances).sum(axis=1).tolist() == [1, 1, 0]


def test_the_measures_by_hand():
    truth = sp.csr_array(np.array([[1, 1, 0], [0, 0, 1]], np.float32))
    classes, chances = np.zeros((2, 10), np.int32), np.zeros((2, 10))
    classes[0, :2], chances[0, :2] = (2, 0), (0.6, 0.4)  # the second resource gets nothing
    paths, thresholds = [("a",), ("b",), ("c",)], np.array([[0.4, 0.5, 0.7, 0.7, 0.7]])
    figures = IndexingEvaluation.of(
        truth, classes, chances, paths, subjects.TagScheme(), "", thresholds
    )
    assert [row["precision"] for row in figures.precisions] == [0.5, 0, None, None, None]
    assert figures.measures["F1@5"] == figures.measures["Precision@3"] == 0.25
    assert figures.measures["NDCG"] == pytest.approx(1 / (1 + np.log2(3)) / 2)
    assert {row["label"]: row["f1"] for row in figures.subjects} == {"a": 1, "b": 0, "c": 0}


def test_sparse_products_agree_with_dense_ones():
    a, b = (sp.random_array((30, 30), density=0.3, format="csr", rng=seed) for seed in (0, 1))
    dense = (a @ b).toarray()
    for found in top_products(a, b, 4), largest(a @ b, 4):
        assert found.data.reshape(30, 4) == pytest.approx(-np.sort(-dense)[:, :4], rel=1e-5)
    rows, columns = np.indices(a.shape).reshape(2, -1)
    assert look_up(a.sorted_indices(), rows, columns) == pytest.approx(a.toarray().ravel())
