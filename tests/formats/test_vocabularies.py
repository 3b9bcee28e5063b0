import pytest

import tagshelf
from tagshelf import InputError

SKOS = "http://www.w3.org/2004/02/skos/core#"
ART, MUSIC = "http://v.example/1", "http://v.example/2"
FILES = {
    "v.ttl": f"""@prefix skos: <{SKOS}> .
<http://v.example/> a skos:ConceptScheme ; skos:prefLabel "All" .
<{ART}> a skos:Concept ; skos:prefLabel "Art"@en ; skos:narrower <{MUSIC}> .
<{MUSIC}> a skos:Concept ; skos:prefLabel "Musik"@de, "Music"@en ; skos:notation "M" .""",
    "v.rdf": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{SKOS}">
<Concept rdf:about="{ART}"><prefLabel>Art</prefLabel></Concept>
<Concept rdf:about="{MUSIC}"><prefLabel xml:lang="en">Music</prefLabel><notation>M</notation>
<broader rdf:resource="{ART}"/></Concept></rdf:RDF>""",
    "v.tsv": f"\ufeff<{ART}>\tArt\r\n<{MUSIC}>\tMusic\tM\r\n",
    "v.csv": f"uri,notation,label_de,label_en,broader\n{ART},,,Art,\n{MUSIC},M,Musik,Music,{ART}\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_vocabulary_gives_captions_and_a_hierarchy(name, put):
    corpus = put("corpus.csv", f"document_id,text,subject_uris\nd,Words,<{MUSIC}>\n")
    found = tagshelf.read(corpus, scheme=put(name, FILES[name]))
    path = (MUSIC,) if name == "v.tsv" else (ART, MUSIC)
    assert found.categories["category"].to_list() == [list(path)]
    assert (found.scheme.caption(path), found.scheme.parse("m")) == ("Music", path)
    assert len(found.scheme.concepts) == 2


@pytest.mark.parametrize("name", FILES)
def test_a_vocabulary_given_as_data_is_sent_to_its_option(name, put):
    with pytest.raises(InputError, match="--scheme"):
        tagshelf.read(put(name, FILES[name]))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (FILES["v.ttl"][:-9], "damaged"),
        (FILES["v.rdf"][:-10], "cut short"),
        ('<!DOCTYPE x [<!ENTITY e "e">]>' + FILES["v.rdf"], "entities"),
        ("a,b\n1,2\n", "defines no concepts"),
    ],
)
def test_faulty_vocabularies(content, words, put):
    with pytest.raises(InputError, match=words):
        tagshelf.read(put("corpus.tsv"), scheme=put("v", content))


def test_a_path_of_labels_names_a_concept_and_a_model_keeps_its_vocabulary(put, rows):
    lines = ["uri,label_en,broader", "v:sea,Sea,", "v:ships,Ships,v:sea", "v:sky,Sky,"]
    vocabulary = put("vocabulary.csv", "\n".join(lines) + "\n")
    data = put("data.csv", "id,tags,category\n1,a,sea/Ships\n2,b,Sky/Ships\n3,c,Sky\n")
    assert [row.get("in") for row in rows(data, scheme=vocabulary)] == [
        ["v:ships"],
        None,
        ["v:sky"],
    ]
    model = tagshelf.Classifier().fit(tagshelf.read(data, scheme=vocabulary))
    assert model.evaluate(tagshelf.read(data, scheme=vocabulary)).resources == 2
    other = put("other.csv", "uri,label_en\nw:sky,Sky\n")
    with pytest.raises(tagshelf.InputError, match="--scheme"):
        model.evaluate(tagshelf.read(data, scheme=other))
