"""Plain text is one document, and a table saved as .txt is not."""

import io
import zipfile

import numpy as np
import pytest

import tagshelf
from tagshelf import InputError

PROSE = [
    "Reindeer herding in Lapland",
    "Herds, fences and lichen",
    "Reindeer herding\n\nHerds move north in spring, and return in autumn. Fences guide them.",
    'Abstract\nWe counted 1,200 calves; most, "as ever," were\nborn in May, near the\nfells.',
    "驯鹿\n春天，鹿群向北迁徙。",
]
NOT_PROSE = [
    "Titel\tAutor\nWer bin ich?\tPrecht",
    "Meine Bücher\nTitel;Autor\nFaust;Goethe, J. W.",
    "Titel, Notiz\nFaust, Sehr gut.\nEmma, Zu lang.",
    '"Titel","Notiz"\n"Faust","Sehr gut."',
    "user,tag\nann,etc.",
    "Code,Shelf",
    "Moby-Dick\nDr. No\nEmma",
    "https://a.example/\nhttps://b.example/?",
    "1,2\n3,4",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", PROSE)
def test_prose_is_one_document(put, rows, text, encoding):
    assert rows(put("doc.txt", f"{text}\n".encode(encoding))) == [{"id": "doc", "text": text}]


def test_prose_on_standard_input(rows, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PROSE[0].encode())))
    assert rows("-") == [{"id": "standard input", "text": PROSE[0]}]


def test_several_lines_are_remarked_on(put):
    assert "read as one document" in tagshelf.read(put("doc.txt", PROSE[2])).remarks[0]


@pytest.mark.parametrize("text", NOT_PROSE)
def test_what_may_be_a_table_or_list_is_a_document_only_on_request(put, rows, text):
    with pytest.raises(InputError, match=r"--column ROLE=NAME.*--format text"):
        tagshelf.read(put("doc.txt", text))
    assert rows(put("doc.txt", text), format="text") == [{"id": "doc", "text": text}]


def test_prose_that_opens_like_a_header_is_pointed_to_the_option(put):
    with pytest.raises(InputError, match=r"row 3.*--format text"):
        tagshelf.read(
            put("doc.txt", "Title\nHerds move north.\nFences, dogs and men guide them.\n")
        )


def test_a_table_of_sentences_stays_a_table(put, rows):
    assert len(rows(put("t.txt", "text\nHerds move north.\nFences guide them.\n"))) == 2


@pytest.mark.parametrize(
    ("name", "options"),
    [("doc.csv", {}), ("doc.txt", {"format": "csv"}), ("doc.txt", {"columns": {"title": "Titel"}})],
)
def test_what_is_said_to_be_a_table_is_no_document(put, name, options):
    with pytest.raises(InputError, match="no column names the resource"):
        tagshelf.read(put(name, PROSE[2]), **options)


def test_an_archives_readme_is_no_document(put, rows, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(put("pocket.csv"), "pocket.csv")
        archive.writestr("README.txt", PROSE[2])
    assert len(rows(tmp_path / "export.zip")) == 1


def test_a_first_line_is_shown_for_a_title_but_is_not_one(put):
    table = 'resource,title,text\na,Own,Body\nb,,"One\r\nTwo"\nc,,\nd,,d\ne,,' + "é" * 101 + "\n"
    collection = tagshelf.read(put("t.csv", table))
    everyone = np.arange(5)
    assert collection.titles(everyone).to_list() == ["Own", "One", None, None, "é" * 99 + "…"]
    assert collection.text("title", everyone).count() == 1
