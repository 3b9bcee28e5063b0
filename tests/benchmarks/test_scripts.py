"""The benchmarks run on built sets. The stand-ins are easy: their topics share no word."""

import re
import sys

import polars as pl
import pytest


def figure(name, said):
    return float(re.search(rf"{name} ([\d.]+)", said)[1])


def test_accuracy(script, built):
    said = script("accuracy.py", built / "sounds", "--folds", 1)
    assert "sounds: 90 filed in 3 classes" in said
    assert figure("accuracy", said) == figure("macro-F1", said) == 1


def test_few_labels_compares_dewey_at_each_depth(script, built):
    said = script("few_labels.py", built / "catalogues/tib-ddc.csv.gz", "--filed", 50, "--draws", 1)
    assert [float(found) > 0.5 for found in re.findall(r"accuracy ([\d.]+)", said)] == [True, True]


@pytest.mark.parametrize(("name", "best"), [("finna-en", 2 / 6), ("lobsters-small", 4 / 7)])
def test_indexing(script, built, name, best):
    said = script("indexing.py", built / "subjects" / name)
    assert figure("F1@5", said) == pytest.approx(best, abs=0.02)


def test_lone_reader(script, built):
    said = script("lone_reader.py", built / "readers/lobsters", built / "readers/citeulike")
    assert [float(found) > 0.9 for found in re.findall(r"nDCG@20 ([\d.]+)", said)] == [True, True]


def test_merges_are_counted_whichever_tag_leads_a_group(script, tmp_path):
    tags = ["hip hop", "hip-hop", "rap", "mystery", "mysteries", "sea"]
    pl.DataFrame({"resource": range(6), "tag": tags}).write_csv(tmp_path / "tags.csv")
    (tmp_path / "groups.txt").write_text("rap\thip-hop\thip hop\n")
    said = script("merges.py", tmp_path / "tags.csv", tmp_path / "groups.txt")
    assert "--encoder none: recall 50% (1 of 2), precision 50% (1 of 2)" in said


def test_the_pile_keeps_the_categories_that_the_filed_lose(modules, built):
    from missing_categories import cases

    table = pl.read_csv(built / "catalogues/sounds.csv.gz")
    found = {name: (set(a["category"]), set(b["category"])) for name, a, b in cases(table)}
    filed, pile = found["every other one in use"]
    assert filed < pile
    assert found["the pile belongs elsewhere"] == (filed, pile - filed)


def test_scores(modules):
    import scores

    rows = pl.DataFrame(
        {
            "truth": ["a/b", "a/b", "ab/c", "d"],
            "category": ["a/b", "a", "a", ""],
            "confidence": [0.9, 0.5, 0.2, 0],
        }
    )
    assert scores.accuracy(rows) == 0.25
    assert scores.macro_f1(rows) == pytest.approx(2 / 3 / 4)
    assert scores.kept(rows) == "66.7% right of 75% filed"
    assert scores.calibration_error(rows) == pytest.approx((0.1 + 0.5 + 0.2) / 4)
    assert scores.f1_at_5([["a"], list("bcdefa")], [["a"], ["a"]]) == pytest.approx(1 / 6)


def test_annif_gets_tags_by_their_counts_and_then_the_texts(modules, built):
    from accuracy import documents

    texts = dict(documents(built / "books").rows())
    assert texts["70"] == "sea sea sea sea sea Moby-Dick Ahab & a whale"


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory needs Linux")
def test_peak_memory_is_the_commands_own(modules):
    from measuring import measure, python

    small, large = python("-c", "pass"), python("-c", "b'x' * 200_000_000")
    assert measure(small).memory < 40
    assert 190 < measure(large, small).memory < 240
    with pytest.raises(SystemExit, match="no such luck"):
        measure(python("-c", "raise SystemExit('no such luck')"))


def test_made_up_exports_have_work_left_to_do(modules, tmp_path):
    import exports

    import tagshelf

    for path, size, filed in (
        (exports.bookmarks(tmp_path / "links.html", 100), 100, 80),
        (exports.marc(tmp_path / "records.mrc", 100), 100, 80),
        (exports.many_classes(tmp_path / "classes.csv", 100), 310, 300),
        (exports.feed(tmp_path / "feed.xml", 20), 20, 0),
    ):
        collection = tagshelf.read(path)
        assert (len(collection), len(collection.filed)) == (size, filed)
