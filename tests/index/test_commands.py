import json
from pathlib import Path

import polars as pl
import pytest
from annif_client import AnnifClient
from click.testing import CliRunner
from starlette.testclient import TestClient

from tagshelf import read
from tagshelf.cli import tagshelf
from tagshelf.web.api.app import create_app
from tagshelf.web.api.served import Served


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(tagshelf, list(map(str, arguments)), catch_exceptions=False)


def test_index_names_unknown_subjects_and_writes_a_safe_report(corpus):
    Path("odd.csv").write_text("resource,title,category\no,kiln,http://example.org/other\n")
    data = corpus.train, corpus.new, "odd.csv", "--scheme", corpus.vocabulary, "--language", "en"
    result = run("index", *data, "--threshold", "0.5", "-o", "out.csv", "--report", "out.html")
    assert "1, such as 'http://example.org/other'" in result.stderr
    assert pl.read_csv("out.csv").filter(resource="n3")["label"].to_list() == ["fungi"]
    page = Path("out.html").read_text("utf-8")
    assert "&lt;b&gt;spore" in page and "<b>spore" not in page


def test_the_job_follows_the_data_unless_it_is_given(corpus):
    result = run("evaluate", corpus.test, "--json", "--language", "en")
    assert "the job is index" in result.stderr
    assert json.loads(result.stdout)["measures"]["Precision@1"] > 0.8
    run("train", corpus.test, "--job", "classify", "--language", "en", "-o", "one.model")
    assert "--job index" in run("index", corpus.new, "--model", "one.model").stderr


def test_classify_gives_the_best_subject(corpus, model):
    run("classify", corpus.new, "--model", model, "-o", "out.csv", "--report", "out.html")
    table = pl.read_csv("out.csv")
    assert table.columns[-2:] == ["alternatives", "because"]
    assert table["label"][2] == "fungi" and table.height == 3
    assert "fungi" in Path("out.html").read_text("utf-8")


def test_evaluate_scores_a_saved_model(corpus, model):
    result = run("evaluate", corpus.test, "--model", model, "--report", "out.html")
    assert "F1@5" in result.stdout and "whaling" in result.stdout
    assert "whaling" in Path("out.html").read_text("utf-8")


def test_tags_go_into_bookmarks_only_if_vouched_for_or_asked_for():
    links = [(f"{word}{i}", tag) for i in range(4) for word, tag in [("oven", "a"), ("bike", "b")]]
    Path("in.html").write_text(
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n"
        + "".join(
            f'<DT><A HREF="https://example.org/{name}" TAGS="{tag}">{name}</A>\n'
            for name, tag in [*links, ("oven9", "")]
        )
        + "</DL>\n"
    )
    assert "Too few held-out" in run("tag", "in.html", "-o", "safe.html").stderr
    assert Path("safe.html").read_text().count('TAGS="a"') == 4
    run("tag", "in.html", "--threshold", "0.3", "-o", "out.html")
    assert Path("out.html").read_text().count('TAGS="a"') == 5
    assert read("out.html").counts().sum() == len(links)


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["index", "--limit", "51"], "50 at most"),
        (["index", "-o", "out.html"], "Write a table"),
        (["index", "--vocabulary-code", "yso"], "--scheme"),
        (["tag"], "No resource has a tag"),
        (["train", "--job", "index", "--cost", "2", "-o", "m"], "--job classify"),
        (["review", "--allow-origin", "https://example.org"], "No such option"),
    ],
)
def test_refusals(corpus, arguments, fix):
    result = run(*arguments, corpus.test)
    assert result.exit_code == 2 and fix in result.stderr


def test_a_served_model_gives_each_subject_its_own_score(corpus, model, monkeypatch):
    (served := Served()).load(model)
    client = TestClient(create_app(served), base_url="http://localhost")
    monkeypatch.setattr("requests.post", client.post)
    annif = AnnifClient(api_base="http://localhost/v1/")
    hits = annif.suggest("subjects", "harpoon kiln", threshold=0.5)
    assert {hit["uri"] for hit in hits} == {corpus.uris[0], corpus.uris[2]}
    asked = {"resources": [{"title": "harpoon kiln"}, {}], "threshold": 0.5}
    found, blank = client.post("/api/models/subjects/classify", json=asked).json()["results"]
    assert {s["because"] for s in found["suggestions"]} == {"words: harpoon", "words: kiln"}
    assert (blank["category"], blank["suggestions"]) == (None, [])
    asked = {"resources": [{"title": "spore"}], "limit": 0, "precision": 0.9}
    (found,) = client.post("/api/models/subjects/classify", json=asked).json()["results"]
    assert (found["label"], found["because"], found["suggestions"]) == ("fungi", "words: spore", [])
    query = {"queries": json.dumps({"q": {"query": "spore"}})}
    best = client.post("/reconcile/subjects", data=query).json()["q"]["result"][0]
    assert (best["name"], best["match"]) == ("fungi", True)


def test_what_a_tag_model_is_taught_comes_back_as_tags():
    Path("in.csv").write_text("resource,title,tags\na,oven,food\nb,bike,sport\n")
    run("train", "in.csv", "--job", "tag", "-o", "tags.model")
    (served := Served()).load(Path("tags.model"))
    (kept,) = served.keep_lessons(Path("learned"))
    lesson = {"text": "wheel", "subjects": [{"uri": "urn:tagshelf:tags:sport"}]}
    client = TestClient(create_app(served), base_url="http://localhost")
    assert client.post("/v1/projects/tags/learn", json=[lesson]).status_code == 204
    assert read(kept).tags.to_list() == ["sport"]


@pytest.mark.parametrize("command", ["index", "classify"])
@pytest.mark.parametrize("given", ["texts", "texts/doc.txt"])
def test_a_document_is_shown_by_its_first_line(model, command, given):
    Path("texts").mkdir()
    Path("texts/doc.txt").write_text("On fungi\n\nA spore is how fungi spread.\n")
    run(command, given, "--model", model, "-o", "out.csv")
    first = pl.read_csv("out.csv").select("resource", "title", "label").row(0)
    assert first == ("doc", "On fungi", "fungi")
