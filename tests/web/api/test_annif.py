import json
import signal

import httpx
import polars as pl
import pytest
from annif_client import AnnifClient

from tagshelf import Classifier, Method, read

PROJECT = "/v1/projects/books"
DARWIN = "Darwin and the evolution of species"


def lesson(text, *cells, **metadata):
    subjects = [{"uri": f"urn:tagshelf:ddc:{cell}", "label": "ignored"} for cell in cells]
    return {"text": text, "metadata": metadata, "subjects": subjects}


def test_the_real_client(live):
    annif = AnnifClient(api_base=f"{live}v1/")
    assert set(annif.api_info) == {"title", "version"}
    assert annif.projects == [annif.get_project("books")]
    hits = annif.suggest("books", DARWIN, limit=3)
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert (len(hits), hits[0]["notation"], hits[0]["uri"]) == (3, "57x", "urn:tagshelf:ddc:57x")
    assert annif.suggest("books", DARWIN, threshold=hits[1]["score"]) == hits[:2]
    batch = annif.suggest_batch("books", [{"text": DARWIN, "document_id": "d"}, {"text": ""}], 3)
    assert batch == [{"document_id": "d", "results": hits}, {"document_id": None, "results": []}]
    assert annif.learn("books", [{"text": "Finches", "subjects": hits[:1]}]).status_code == 204
    detected = annif.detect_language("Nopea ruskea kettu hyppää koiran yli", ["en", "fi"])
    assert detected["results"][0]["language"] == "fi"
    with pytest.raises(ValueError, match="'nope' not found"):
        annif.suggest("nope", DARWIN)


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"data": {"limit": "3"}}, 400),
        ({"data": {"text": "x", "limit": "-1"}}, 400),
        ({"data": {"text": "x", "threshold": "2"}}, 400),
        ({"data": {"text": "x", "threshold": "nan"}}, 400),
        ({"data": {"text": "x", "language": "fi"}}, 400),
        ({"data": dict.fromkeys(map(str, range(101)), "") | {"text": "x"}}, 400),
        ({"json": {"text": "x"}}, 415),
        ({"files": {"text": (None, "x")}}, 415),
    ],
)
def test_suggest_refuses_as_annif_does(client, request_, status):
    refusal = client.post(f"{PROJECT}/suggest", **request_)
    assert refusal.status_code == refusal.json()["status"] == status
    assert refusal.headers["content-type"] == "application/problem+json"
    assert set(refusal.json()) == {"type", "title", "detail", "status"}


def test_edges_of_suggest(client):
    for form in {"text": ""}, {"text": DARWIN, "limit": "0"}:
        assert client.post(f"{PROJECT}/suggest", data=form).json() == {"results": []}
    assert client.get(f"{PROJECT}/suggest").status_code == 405
    long = client.post(f"{PROJECT}/suggest", data={"text": f"{DARWIN} " * 2000})
    assert long.json()["results"][0]["notation"] == "57x"
    for size, status in (0, 200), (32, 200), (33, 400):
        batch = {"documents": [{"text": "a"}] * size}
        assert client.post(f"{PROJECT}/suggest-batch", json=batch).status_code == status


def test_metadata_counts_as_it_does_in_our_own_call(client):
    form = {"text": "", "metadata_tags": "Darwin, Charles; fossils", "metadata_author": "Coyne"}
    hit = client.post(f"{PROJECT}/suggest", data=form).json()["results"][0]
    sent = {"resources": [{"tags": ["Darwin, Charles", "fossils"], "author": "Coyne"}]}
    own = client.post("/api/models/books/classify", json=sent).json()["results"][0]
    assert (hit["notation"], round(hit["score"], 3)) == (own["category"], own["confidence"])


@pytest.mark.parametrize("source", ["tags", "title", "content"])
def test_any_method_answers_from_text_alone(connect, examples, tmp_path, source):
    Classifier(Method(sources=source)).fit(examples / "books.csv").save(tmp_path / "books.model")
    client = connect(tmp_path / "books.model")
    answer = client.post(f"{PROJECT}/suggest", data={"text": "why evolution is true"})
    assert answer.json()["results"][0]["notation"] == "57x"


def test_a_vocabulary_keeps_its_uris_notations_and_languages(connect, tmp_path):
    (vocabulary := tmp_path / "vocabulary.csv").write_text(
        "uri,notation,label_en,label_fi\nhttp://v.example/cat,1,cats,kissat\n"
        "http://v.example/dog,,dogs,koirat\n"
    )
    rows = [(f"{i}{tag}", tag, c) for i in range(6) for tag, c in [("purr", "1"), ("bark", "dogs")]]
    table = pl.DataFrame(rows, ["resource", "tag", "category"], orient="row")
    Classifier().fit(read(table, scheme=vocabulary)).save(tmp_path / "pets.model")
    client = connect(tmp_path / "pets.model")
    assert client.get("/v1/vocabs").json()["vocabs"][0]["languages"] == ["en", "fi"]
    answer = client.post("/v1/projects/pets/suggest", data={"text": "purr", "language": "fi"})
    assert [(hit["uri"], hit["label"], hit["notation"]) for hit in answer.json()["results"]] == [
        ("http://v.example/cat", "kissat", "1"),
        ("http://v.example/dog", "koirat", None),
    ]


@pytest.mark.parametrize(
    ("text", "language"),
    [("A quick brown fox", "en"), ("Der schnelle Fuchs springt über den Hund", None), ("", None)],
)
def test_detect_language(client, text, language):
    answer = client.post("/v1/detect-language", json={"text": text, "languages": ["fi", "en"]})
    results = answer.json()["results"]
    assert (len(results), results[0]["language"]) == (3, language)
    assert sum(result["score"] for result in results) == pytest.approx(1)


def test_learning_is_off_by_default(client):
    assert client.post(f"{PROJECT}/learn", json=[lesson("a", "57x")]).status_code == 403


def test_lessons_survive_a_kill_and_teach_the_next_model(start, saved, examples, tmp_path):
    taught = [lesson(f"Zymurgy {i}", "66x", tags="wort; =hops") for i in range(6)]
    with start(saved / "books.model", "--learn", tmp_path, "--token", "t") as (address, process):
        learn = f"{address}v1/projects/books/learn"
        assert httpx.post(learn, json=taught).status_code == 401
        annif = AnnifClient(api_base=address.replace("//", "//annif:t@") + "v1/")
        before = annif.suggest("books", "zymurgy, darwin")
        for one in taught:
            annif.learn("books", [one])
        assert annif.suggest("books", "zymurgy, darwin") == before
        process.send_signal(signal.SIGKILL)
    collection = read(examples / "books.csv", tmp_path / "books.learned.jsonl")
    new = pl.DataFrame({"resource": ["new"], "tags": [["wort"]]})
    assert Classifier().fit(collection).predict(new)["category"][0] == "66x"


def test_a_document_sent_again_replaces_itself(connect, saved, tmp_path):
    for cells in ["57x"], ["57x"], ["82x", "9xx"]:  # across restarts too
        client = connect(saved / "books.model", learn=tmp_path)
        for sent in lesson("other", "15x"), lesson("same", "00x"), lesson("same", *cells):
            assert client.post(f"{PROJECT}/learn", json=[sent]).status_code == 204
    filed = read(tmp_path / "books.learned.jsonl").categories["category"].list.last()
    assert sorted(filed) == ["15", "82", "9"]


def test_a_batch_with_an_unknown_subject_stores_nothing(connect, saved, tmp_path):
    client = connect(saved / "books.model", learn=tmp_path)
    refusal = client.post(f"{PROJECT}/learn", json=[lesson("a", "57x"), lesson("b", "PR")])
    assert refusal.status_code == 400
    assert "ddc:PR" in refusal.json()["detail"]
    assert not list(tmp_path.iterdir())


def test_the_file_of_lessons_is_mended_after_a_crash_and_may_be_moved(connect, saved, tmp_path):
    whole = '{"resource": "kept", "text": "x", "categories": ["57x"], "scheme": "ddc"}\n'
    (file := tmp_path / "books.learned.jsonl").write_text(whole + whole[:30])
    client = connect(saved / "books.model", learn=tmp_path)
    assert file.read_text() == whole
    file.rename(tmp_path / "old.jsonl")
    client.post(f"{PROJECT}/learn", json=[lesson("new", "57x")])
    assert json.loads(file.read_text())["text"] == "new"


def test_a_text_that_lists_known_tags_is_read_as_those_tags(client):
    def scores(**form):
        hits = client.post(f"{PROJECT}/suggest", data=form).json()["results"]
        return [hit["score"] for hit in hits]

    assert scores(text="Darwin; fossils; A Life") == scores(
        text="A Life", metadata_tags="darwin, fossils"
    )
    prose = "Of worms, finches, fossils, and other things"
    assert scores(text=prose) == scores(text=prose.replace(",", ""))
