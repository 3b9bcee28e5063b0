import numpy as np
import polars as pl
import pytest
from sklearn.svm import OneClassSVM

from tagshelf import InputError, InterestFilter, read
from tagshelf.interests.representation import Representation


def vectors(rows, **how):
    representation = Representation(**how)
    counts, terms = representation.counts(read(pl.DataFrame(rows)))
    found = representation.vectors(counts).toarray()
    return [{t: round(float(v), 3) for t, v in zip(terms, row, strict=True) if v} for row in found]


@pytest.mark.parametrize(("nu", "gamma"), [(0.2, 1), (0.5, 0.3), (0.2, 0)])
def test_it_decides_as_scikit_learns_own_sigmoid_svm(split, nu, gamma):
    old, new, _ = split
    everything = read(pl.concat([old, new]))
    counts = everything.counts().toarray().astype(float)
    unit = counts / np.linalg.norm(counts, axis=1, keepdims=True)
    own = unit[everything.ids.is_in(old.filter(user="u3")["resource"].implode())]
    svm = OneClassSVM(kernel="sigmoid", nu=nu, gamma=gamma or 1 / own.any(axis=0).sum()).fit(own)
    expected = dict(zip(everything.ids, svm.predict(unit) > 0, strict=True))

    interests = InterestFilter("one-class", keep=1 - nu, gamma=gamma, vector="fta-frequency")
    picks = interests.fit(read(old)).rank(read(new), "u3")
    assert 0 < picks["interesting"].sum() < picks.height
    assert picks["interesting"].to_list() == [expected[name] for name in picks["resource"]]


def test_tag_filters_merge_spellings_and_count_a_user_once():
    tags = ["ancient-egypt", "ancient_egypt", "blog", "blogs", "blogging", "!!"]
    rows = {"resource": ["r"] * 6, "user": list("abaabc"), "tag": tags}
    assert len(vectors(rows)[0]) == 6
    assert set(vectors(rows, tag_filter="symbols")[0]) == {"ancientegypt", *tags[2:5]}
    stemmed = vectors(rows, tag_filter="stem", vector="fta-frequency")
    assert stemmed == [{"ancientegypt": 0.707, "blog": 0.707}]


def test_the_top_ten_go_by_count_and_then_by_name():
    rows = {"resource": ["r"] * 12, "tag": list("abcdefghijkl"), "count": [1] * 11 + [3]}
    assert vectors(rows) == [dict.fromkeys("abcdefghil", 1)]
    assert vectors(rows, vector="top10-frequency")[0]["l"] == round(3 / 18**0.5, 3)
    assert vectors(rows, vector="fta-binary") == [dict.fromkeys("abcdefghijkl", 1)]


def test_text_sources_come_from_the_html():
    html = "<title>The Blogs</title><p>Blogging <a href=x>about cats</a><script>hidden</script>"
    rows = {"resource": ["r"], "html": [html]}
    assert vectors(rows, source="title") == [{"blog": 1}]
    assert vectors(rows, source="anchor") == [{"cat": 1}]
    assert vectors(rows, source="text") == [{"blog": 0.894, "cat": 0.447}]


def test_english_only_empties_other_languages():
    texts = [
        "The library has opened its catalogue to everyone who would like to read it.",
        "Die Bibliothek hat ihren Katalog für alle geöffnet, die ihn lesen möchten.",
    ]
    rows = {"resource": ["en", "other"], "text": texts, "tags": ["books", "books"]}
    assert vectors(rows, english_only=True) == [{"books": 1}, {}]


def test_a_missing_source_and_stray_settings_are_explained(split):
    with pytest.raises(InputError, match="No bookmark has any page text"):
        InterestFilter("one-class", source="text").fit(read(split[0]))
    with pytest.raises(InputError, match="--tag-filter is a setting of --method one-class"):
        InterestFilter(tag_filter="stem")
