"""Small made-up stand-ins for each source's files, in its format, and the sets built from them."""

import csv
import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
TOPICS = [
    ["whales", "ocean", "ships", "sailing", "harbour"],
    ["planets", "stars", "telescope", "orbit", "comets"],
    ["bread", "baking", "recipes", "kitchen", "flour"],
]
SIZE = 90


def words(n):
    """Three words of the resource's topic, which is n % 3."""
    return [TOPICS[n % 3][(n // 3 + step) % 5] for step in range(3)]


def title(n):
    return f"{' and '.join(words(n)[:2])} {n}"


def table(header, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header.split(","), *rows])
    return text.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def gzipped(lines):
    return gzip.compress("".join(lines).encode())


def bsd10k():
    classes = ["fx-o", "is-w", "fx-n"]
    rows = (
        [
            n,
            (c := classes[n % 3]),
            1,
            c[:2],
            "train",
            f"name{n % 20}",
            "",
            ",".join(words(n)),
            title(n),
        ]
        for n in range(SIZE)
    )
    header = "sound_id,class,class_idx,class_top,set,uploader,license,tags,title"
    yield "BSD10k_metadata.csv", table(header, rows)


def hetrec():
    names = [*(word for topic in TOPICS for word in topic), '"quoted', "español"]
    tags = "tagID\ttagValue\r\n" + "".join(f"{n}\t{name}\r\n" for n, name in enumerate(names))
    given = [[n % 7, n, names.index(word)] for n in range(SIZE) for word in words(n)]
    given += [[0, 0, 15], [0, 0, 16]]
    for site, name, header, time in (
        ("lastfm", "artists", "userID,artistID,tagID,day,month,year", [1, 4, 2009]),
        (
            "delicious",
            "bookmarks",
            "u,b,t,day,month,year,hour,minute,second",
            [8, 11, 2010, 2, 9, 2],
        ),
    ):
        rows = table(header, [row + time for row in given], delimiter="\t")
        members = {"tags.dat": tags.encode("latin-1"), f"user_tagged{name}.dat": rows}
        yield f"hetrec2011-{site}-2k.zip", zipped(members)


def goodbooks():
    page = "<Response><book><description><![CDATA[{}]]></description></book></Response>"
    yield "books.csv", "book_id,goodreads_book_id,title\n1,70,Moby-Dick\n2,80,Cosmos\n"
    yield "tags.csv", "tag_id,tag_name\n0,sea\n1,space\n"
    yield "book_tags.csv", "goodreads_book_id,tag_id,count\n70,0,12\n80,1,5\n80,0,-1\n"
    yield (
        "books_xml.zip",
        zipped({"books_xml/70.xml": page.format("<b>Ahab</b> &amp; a<br />whale")}),
    )


def gutenberg():
    def row(n, classes, subjects):
        return [
            n,
            "Text",
            "2001-01-01",
            f"{title(n)}\nA tale",
            "en",
            f"A{n % 20}, B; C{n}",
            subjects,
            classes,
            "",
        ]

    classes = ["PR", "QB", "E151; E201"]
    rows = [row(n, classes[n % 3], "{} -- {}; {}".format(*words(n))) for n in range(SIZE)]
    rows += [row(900, "PR; PZ", "Sea"), row(901, "", "Sea"), row(902, "PR", "")]
    header = "Text#,Type,Issued,Title,Language,Authors,Subjects,LoCC,Bookshelves"
    yield "pg_catalog.csv.gz", gzipped(table(header, rows))


def tib():
    def record(n, *numbers):
        subject = {"@id": f"gnd:400{n % 3}-1"}
        node = {
            "@id": f"https://example.org/TIBKAT%3A{n}",
            "title": title(n) if n % 2 else [title(n), "a study"],
            "abstract": " ".join(words(n)),
            "subject": [*words(n), "(classificationName=bk, id=1)15.09 - Geschichte"],
            "dcterms:subject": subject if n % 2 else [subject],
        }
        node["subject"] += [f"(classificationName=ddc){number}" for number in numbers]
        return json.dumps({"@graph": [subject | {"sameAs": TOPICS[n % 3][0]}, node]})

    numbers = [("387.5", "387/.2"), ("520",), ("641.815",)]
    name = "tib-sid-main/library-records-dataset/data/{}/Book/{}/3A{}.jsonld".format
    members = {
        name("train" if n < 75 else "dev", "en", n): record(n, *numbers[n % 3]) for n in range(SIZE)
    }
    members[name("train", "de", 900)] = record(900, "520")
    members[name("train", "en", 901)] = record(901, "520", "641")
    yield "tib-sid.zip", zipped(members)


def finna():
    concepts = (
        f'yso:p{n} skos:prefLabel "{topic[0]}"@en, "aihe {n}"@fi .\n'
        for n, topic in enumerate(TOPICS)
    )
    prefixes = "@prefix yso: <http://www.yso.fi/onto/yso/> .\n"
    prefixes += "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
    yield "yso-skos.ttl", prefixes + "".join(concepts)
    uri = "<http://www.yso.fi/onto/yso/p{}>".format
    lines = [f"{title(n)}\t{uri(n % 3)} {uri(99)}\n" for n in range(SIZE)]
    for name in "en-02", "fi-01":
        yield f"yso-finna-{name}.tsv.gz", gzipped(lines * 2)


def lobsters():
    def story(n, year):
        when = f"{year}-01-01T{n % 60 // 10:02}:{n % 10:02}:00.000-06:00"
        text = f"'s{n}','{when}','https://site{n % 3}.example/{n}','{title(n)}: it''s;\nhere'"
        return (
            f"INSERT INTO \"table\" VALUES({text},'name{n % 3}',1,2,'{','.join(words(n)[1:])}');\n"
        )

    for place, year in enumerate(range(2016, 2022)):
        stories = [story(n, year) for n in range(place * 60, place * 60 + 30)]
        yield f"lobsters-{year}.sql.gz", gzipped(["DROP TABLE stories;\n", *stories])


def webkb():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for n in range(40):
            kind = ["course", "faculty", "student", "other"][n % 4]
            page = f"MIME-Version: 1.0\nServer: CERN/3.0\n\n<html>{title(n)} é</html>".encode(
                "latin-1"
            )
            member = tarfile.TarInfo(f"webkb/{kind}/cornell/http:^^example.org^{n}")
            member.size = len(page)
            archive.addfile(member, io.BytesIO(page))
    yield "webkb-data.gtar.gz", content.getvalue()


def tagrec():
    yield (
        "bib_sample.txt",
        '"0";"7";"1348774259";"emacs,wiki";"";"";"";"A "page""\n"1";"7";"1361459198";"wiki"\n',
    )


def citeulike():
    rows = ([n + 1, title(n), n, title(n).title(), "é"] for n in range(2 * SIZE))
    header = "doc.id,title,citeulike.id,raw.title,raw.abstract"
    yield "raw-data.csv", table(header, rows).encode("latin-1")
    libraries = [range(topic, 2 * SIZE, 3) for topic in range(3)] + [range(2)]
    yield "users.dat", "".join(f"{len(own)} {' '.join(map(str, own))}\n" for own in libraries)


@pytest.fixture(scope="session")
def script():
    """Runs one of the benchmarks, and gives what it printed."""

    def run(name, *arguments, status=0):
        command = [sys.executable, BENCHMARKS / name, *map(str, arguments)]
        ran = subprocess.run(command, capture_output=True, text=True)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    return run


@pytest.fixture
def modules(monkeypatch):
    """Lets a test import the benchmarks' modules."""
    monkeypatch.syspath_prepend(BENCHMARKS)


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    root = tmp_path_factory.mktemp("sources")
    for source in (
        bsd10k,
        hetrec,
        goodbooks,
        gutenberg,
        tib,
        finna,
        lobsters,
        webkb,
        tagrec,
        citeulike,
    ):
        (folder := root / source.__name__).mkdir()
        for name, content in source():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


@pytest.fixture(scope="session")
def built(script, sources, tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    said = script("datasets", "all", "-o", root, "--from", sources, status=1)
    assert said.endswith("Not built: catalogues/books-ddc, catalogues/lastfm.\n"), said
    return root
