import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

import tagshelf


def load(path):
    return pl.read_csv(path, infer_schema=False)


def values(path, column, resource):
    return load(path).filter(resource=resource)[column].to_list()


@pytest.mark.parametrize(
    ("name", "resources", "filed"),
    [
        ("sounds", 90, 90),
        ("gutenberg", 90, 90),
        ("tib-en", 90, 90),
        ("webkb", 30, 30),
        ("lastfm", 90, 0),
        ("delicious", 90, 0),
        ("books", 2, 0),
        ("bibsonomy", 1, 0),
    ],
)
def test_tagshelf_reads_each_set(built, name, resources, filed):
    collection = tagshelf.read(*sorted((built / name).iterdir()))
    assert (len(collection), len(collection.filed)) == (resources, filed)


@pytest.mark.parametrize("name", ["sounds", "gutenberg"])
def test_an_uploader_or_author_stays_in_one_fold(built, name):
    labels = load(built / name / "labels.csv")
    families = labels.group_by(pl.col("resource").cast(int) % 20).agg(pl.col("fold").n_unique())
    assert set(families["fold"]) == {1}
    assert labels["fold"].n_unique() > 2


def test_gutenberg_splits_headings_and_drops_the_numbers_of_classes(built):
    assert values(built / "gutenberg/tags.csv.gz", "tag", "0") == ["whales", "ocean", "ships"]
    assert set(load(built / "gutenberg/labels.csv")["category"]) == {"P/PR", "Q/QB", "E/E"}


def test_no_class_number_leaks_into_tibs_tags(built):
    assert values(built / "tib-en/labels.csv", "category", "tibkat:0") == ["300/380/387"]
    assert values(built / "tib-en/tags.csv.gz", "tag", "tibkat:0") == ["whales", "ocean", "ships"]


def test_hetrec_keeps_dates_quotes_and_accents(built):
    rows = load(built / "lastfm/tags.csv.gz").rows()
    assert rows[-2:] == [("0", "0", '"quoted', "2009-04-01"), ("0", "0", "español", "2009-04-01")]


def test_books_get_counts_and_plain_descriptions(built):
    assert load(built / "books/tags.csv.gz").rows() == [("70", "sea", "12"), ("80", "space", "5")]
    assert load(built / "books/texts.csv.gz")["description"].to_list() == ["Ahab & a whale", None]


def test_webkb_loses_the_servers_headers(built):
    assert load(built / "webkb/texts.csv.gz")["html"].str.contains("^<html>.* é</html>$").all()


@pytest.mark.parametrize(
    ("name", "sizes"), [("tib-en", (76, 15)), ("finna-en", (72, 18)), ("finna-fi", (72, 18))]
)
def test_subjects_are_in_the_vocabulary_and_tested_on_other_resources(built, name, sizes):
    folder = built / "subjects" / name
    train, test = (load(folder / f"{part}.csv.gz") for part in ("train", "test"))
    assert not set(train["resource"]) & set(test["resource"])
    assert (train.height, test.height) == sizes
    data = folder / "texts.csv.gz", folder / "train.csv.gz"
    collection = tagshelf.read(*data, scheme=folder / "vocabulary.tsv")
    assert (len(collection.filed), len(collection.unfiled)) == sizes
    assert ("\taihe 1\n" in (folder / "vocabulary.tsv").read_text()) == (name == "finna-fi")


def test_a_readers_candidates_came_later_and_nobody_is_named(built):
    saved, new, chosen = (
        load(built / f"readers/lobsters/{name}.csv.gz")
        for name in ("bookmarks", "candidates", "chosen")
    )
    assert saved.row(0, named=True) == {
        "user": "u1",
        "resource": "lobsters:s0",
        "title": "whales and ocean 0: it's;\nhere",
        "url": "https://site0.example/0",
        "time": "2016-01-01T06:00:00Z",
    }
    assert saved["time"].max() < new["time"].min()
    assert "user" not in new
    assert set(chosen["resource"]) == set(new["resource"])


def test_citeulikes_two_numberings_meet(built):
    saved = load(built / "readers/citeulike/bookmarks.csv.gz")
    assert set(saved["user"]) == {"u0", "u1", "u2"}  # the fourth saved too little
    assert all(name == f"cul:{title.split()[-1]}" for _, name, title in saved.rows())


def test_a_catalogue_builds_its_set_and_comes_out_the_same_again(script, sources, built, tmp_path):
    said = script("datasets", "catalogues/tib-ddc", "-o", tmp_path, "--from", sources)
    assert "cataloguers of TIB Hannover" in said
    assert "Terms: CC BY-SA 4.0" in said
    for name in "catalogues/tib-ddc.csv.gz", "tib-en/labels.csv":
        assert (tmp_path / name).read_bytes() == (built / name).read_bytes()
    row = load(tmp_path / "catalogues/tib-ddc.csv.gz").filter(resource="tibkat:0")
    assert row.select("tags", "category").rows() == [("whales|ocean|ships", "387")]


def test_it_says_why_a_set_or_its_labels_are_not_built(script, sources, tmp_path):
    given = tmp_path / "given"
    shutil.copytree(sources / "hetrec", given / "hetrec")
    (given / "hetrec/hetrec2011-delicious-2k.zip").write_text("<html>Moved</html>")
    names = "lastfm", "webkb", "sounds", "delicious"
    said = script("datasets", *names, "-o", tmp_path / "out", "--from", given, status=1)
    assert "labels.csv cannot be rebuilt: AllMusic" in said
    assert "its terms are unstated" in said
    assert "BSD10k_metadata.csv is missing. It comes from https://" in said
    assert "the files of hetrec are not as expected" in said
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["lastfm"]


@pytest.fixture
def site(sources):
    """The stand-ins on loopback: the address, and the paths that were asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=sources)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_file_is_downloaded_once_and_only_on_stated_terms(
    modules, site, sources, tmp_path, monkeypatch
):
    from datasets.source import Files, Source, Unavailable

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    address, asked = site
    name = "bsd10k/BSD10k_metadata.csv"
    with pytest.raises(Unavailable, match="unstated"):
        Files(Source("bsd10k", "", None), tmp_path, True).get(f"{address}/{name}")
    files = Files(Source("bsd10k", "", "CC0"), tmp_path, True)
    for _ in range(2):
        assert files.get(f"{address}/{name}").read_bytes() == (sources / name).read_bytes()
    assert asked == [f"/{name}"]
    with pytest.raises(Unavailable, match="404"):
        files.get(f"{address}/gone.csv")
    assert list((tmp_path / "bsd10k").iterdir()) == [tmp_path / name]
