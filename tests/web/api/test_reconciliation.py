import json

import pytest

from tagshelf.taxonomy import Dewey

SERVICE = "/reconcile/books"
CAPTION = Dewey().caption(("8", "82"))


def ask(client, **queries):
    return client.post(SERVICE, data={"queries": json.dumps(queries)})


def test_the_manifest_leads_to_completions(client):
    manifest = client.get(SERVICE).json()
    assert manifest["versions"] == ["0.2"]
    assert {"name", "identifierSpace", "schemaSpace", "defaultTypes"} <= set(manifest)

    def complete(kind, **parameters):
        service = manifest["suggest"][kind]
        answer = client.get(service["service_url"] + service["service_path"], params=parameters)
        return [item["id"] for item in answer.json()["result"]]

    assert complete("entity", prefix="57") == ["57x"]
    assert "82x" in complete("entity", prefix=CAPTION.upper())
    assert complete("entity", prefix="8", cursor=2)[:2] == ["81x", "82x"]
    assert complete("property", prefix="Ta") == ["tags"]


def test_only_sure_answers_match(client):
    tags = {"pid": "Tags", "v": ["evolution", {"id": "Q1035", "name": "darwin"}, "biology", 1859]}
    queries = {
        "sure": {"query": "On the Origin of Species", "properties": [tags], "type": "category"},
        "vague": {"query": "A book to read", "limit": 2},
        "unknown": {"query": "ꙮꙮꙮ"},
    }
    answer = ask(client, **queries).json()
    assert answer == client.get(SERVICE, params={"queries": json.dumps(queries)}).json()
    sure = answer["sure"]["result"]
    assert (sure[0]["id"], [c["match"] for c in sure]) == ("57x", [True, False, False])
    assert 100 > sure[0]["score"] > sure[1]["score"]
    assert [candidate["match"] for candidate in answer["vague"]["result"]] == [False, False]
    assert answer["unknown"] == {"result": []}


@pytest.mark.parametrize("query", ["82x", f"82x {CAPTION.lower()}"])
def test_an_id_or_a_name_finds_its_category(client, query):
    best = ask(client, q={"query": query}).json()["q"]["result"][0]
    assert (best["id"], best["score"], best["match"]) == ("82x", 100, True)


def test_refusals(client):
    assert ask(client, **{f"q{i}": {"query": "a"} for i in range(101)}).status_code == 413
    assert "tags" in ask(client, q={"properties": [{"pid": "tagz", "v": "a"}]}).json()["detail"]
    for form in {}, {"queries": "{"}, {"queries": "[]"}, {"queries": '{"q": {"limit": 0}}'}:
        assert client.post(SERVICE, data=form).status_code == 400
