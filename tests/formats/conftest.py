"""One small file of each format, with the quirks of the real ones."""

# ruff: noqa: E501 - the samples keep their lines whole

import json

import numpy as np
import pytest
from pymarc import Field, Indicators, Record, Subfield, record_to_xml

import tagshelf


def marc(*fields, leader="00000nam a2200000 a 4500"):
    """A pymarc record from (tag, text) for control fields and (tag, "aText", "bText") for others."""
    record = Record(leader=leader)
    for tag, *values in fields:
        if tag < "010":
            record.add_field(Field(tag, data=values[0]))
        else:
            subfields = [Subfield(value[0], value[1:]) for value in values]
            record.add_field(Field(tag, Indicators(" ", "0"), subfields))
    return record


RECORDS = [
    marc(
        ("001", "r1"),
        ("020", "a0141439513 (pbk.)"),
        ("050", "aPR4034", "b.P7"),
        ("082", "a823/.7", "221"),
        ("100", "aAusten, Jane,"),
        ("245", "aPride and prejudice /", "cJane Austen."),
        ("650", "aCourtship", "vFiction."),
        ("653", "aSisters."),
    ),
    marc(("001", "r1"), ("050", "aAtlantic 1259"), ("245", "aÉtudes"), ("650", "aJazz.")),
    marc(("092", "a[Fic]"), ("245", "aNo number"), ("500", "aA note.")),
]

SAMPLES = {
    "bookmarks.html": """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<!-- Do not edit! <DT><A HREF="http://comment.example/">no</A> -->
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
    <DT><A HREF="place:sort=8" ADD_DATE="1600000000">Recent</A>
    <DT><H3 PERSONAL_TOOLBAR_FOLDER="true">A name in any language</H3>
    <DL><p>
        <DT><H3>TCP/IP &amp; more</H3>
        <DD>The folder's note
        <DL><p>
            <DT><A HREF="http://a.example/?x=1&copy=2" ADD_DATE="1600000000" TAGS="c++, two words">A &lt;b&gt;</A>
            <DD>First note
            <DT><A HREF="http://b.example/" ADD_DATE="1600000000000">http://b.example/</A>
        </DL><p>
        <DT><H3>Favorites</H3>
        <DL><p>
            <DT><A HREF="http://c.example/" ADD_DATE="1600000000000000">C</A>
        </DL><p>
    </DL><p>
    <DT><H3>Unsorted</H3>
    <DL><p>
        <DT><A HREF="http://d.example/" ICON="data:,x" TAGS="é,linkding:bookmarks.archived">D</A>
        <DD>See <a href="http://note.example/">this</a>
    </DL><p>
</DL><p>
""",
    "pocket.html": """<!DOCTYPE html>
<html><head><title>Pocket Export</title></head><body><h1>Unread</h1><ul>
<li><a href="http://a.example/" time_added="1600000000" tags="x y,z">A</a></li></ul>
<h1>Read Archive</h1><ul><li><a href="http://b.example/" time_added="1" tags="">B</a></li></ul>
</body></html>
""",
    "pinboard.json": """[
{"href":"http:\\/\\/a.example\\/","description":"A \\ud83d","extended":"Note","tags":"c# .net",
 "time":"2020-09-13T12:26:40Z"},
{"href":"http://b.example/","description":"B","extended":"","tags":""}]""",
    "delicious.json": '[{"u":"http://a.example/","d":"A","t":["x"]},{"u":"http://b.example/",'
    '"d":"B","t":[""]}]',
    "pinboard.xml": """<?xml version="1.0" encoding="UTF-8"?><posts user="u">
<post href="http://a.example/" description="A" extended="Note" tag="x y"/>
<post href="http://b.example/" description="B" tag=""/></posts>""",
    "pinboard.rss": """<rdf:RDF xmlns="http://purl.org/rss/1.0/"
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel><link>https://pinboard.in/u:u/</link></channel>
<item><title>A</title><link>http://a.example/</link><dc:subject>x y</dc:subject></item></rdf:RDF>""",
    "news.rss": """<?xml version="1.0"?><rss version="2.0"><channel><link>http://n.example/</link>
<item><title>One &amp; all</title><link>http://n.example/1</link><guid isPermaLink="false">g1</guid>
<category>two words</category><pubDate>Sun, 13 Sep 2020 14:26:40 +0200</pubDate>
<description><![CDATA[<p>Some <b>bo</b>ld</p><script>no()</script>]]></description></item>
<item><title>Two</title><link>/2</link></item></channel></rss>""",
    "news.atom": """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>tag:n,1</id>
<title>x &lt; y</title><link href="http://n.example/1"/><category term="maths"/></entry></feed>""",
    "news.json": """{"version":"https://jsonfeed.org/version/1.1","items":[
{"url":"http://n.example/1","title":"One","tags":["a b"],"content_html":"<p>Text</p>",
"date_published":"Sun, 13 Sep 2020 05:26:40 -0700"},{"id":2,"title":"Two"}]}""",
    "pocket.csv": "title,url,time_added,cursor,tags,status\n"
    'http://a.example/,http://a.example/,1600000000,,"x, y|z",unread\n',
    "raindrop.csv": "id,title,note,excerpt,url,folder,tags,created\n"
    '1,A,"two\nlines",Start,http://a.example/,Art / History,"x, y",2020-09-13T12:26:40.000Z\n'
    "2,B,,,http://b.example/,Unsorted,,2020-09-13T12:26:40.000Z\n",
    "goodreads.csv": "Book Id,Title,Author,ISBN,ISBN13,Bookshelves,Exclusive Shelf,My Review,"
    "Private Notes,Owned Copies\n"
    '1,Pride,Austen,"=""0141439513""","=""""","to-read, romance",to-read,Fine<br/>book,SECRET,0\n'
    '2,Zine,,"=""""","=""""","on-hold, read",on-hold,,,0\n'
    '3,Pamphlet,,"=""""","=""""",,read,,,0\n',
    "librarything.tsv": "Book Id\tTitle\tPrimary Author\tPrivate Comment\tTags\tLC Classification\t"
    "ISBN\tSubjects\tDewey Decimal\tDewey Wording\tLending Patron\n"
    '7\t"Pride, and so on\tAusten\tSECRET\tpoésie, x\tPR4034 .P7\t[9780141439518]\t'
    "Cort\udce2azar\t823.7\tSECRET\tSECRET\n"
    '8\tA 12"\t\t\t\t\t[]\t\t5.133\tSECRET\t\n',
    "librarything.json": json.dumps(
        {
            "7": {
                "books_id": "7",
                "title": "Pride",
                "tags": ["x", 1984],
                "isbn": {"0": "0141439513", "2": "9780141439518"},
                "ddc": {"code": ["823.7"], "wording": ["SECRET"]},
                "lcc": {"code": "PR4034"},
                "privatecomment": "SECRET",
            },
            "8": {"books_id": "8", "title": "B", "isbn": [], "lcc": [], "subject": [["Cats"]]},
        }
    ),
    "calibre.csv": "\ufeffauthor_sort,authors,cover,isbn,identifiers,tags,title,id\n"
    ',Austen,/SECRET.jpg,9.78014E+12,"google:x,isbn:9780141439518","x, y",Pride,1\n'
    ",,,9.78014E+12,,,B,2\n,,,9.78014E+12,,,C,3\n",
    "zotero.csv": "Key,Item Type,Title,ISBN,DOI,Url,Abstract Note,Notes,File Attachments,"
    "Manual Tags,Automatic Tags\n"
    'K1,journalArticle,A,,10.1000/ABC,http://a.example/,About,SECRET,/SECRET.pdf,"x, y; z",auto\n'
    "K2,bookSection,One,0141439513,,http://press.example/,,,,,\n"
    "K3,bookSection,Two,0141439513,,http://press.example/,,,,,\n",
    "papers.ris": "\ufeffTY  - JOUR\r\nTI  - A\r\nDO  - 10.1000/abc\r\nKW  - *Major\r\nKW  - x, y\r\n"
    "AB  - Two\r\nlines\r\nL1  - /SECRET.pdf\r\nER  - \r\n\r\n"
    "TY  - BOOK\r\nTI  - Pride\r\nSN  - 0-14-143951-3\r\nER  -\r\n",
    "papers.bib": """% A comment, "quoted"
@Article{a1, Title = {The {\\"O}konomie of {DNA}}, doi = {https://doi.org/10.1000/abc},
  keywords = {x y, z}, file = {/SECRET.pdf}}
@misc{a1, title = {Same key}, keywords = {p, q; r}}
""",
    "catalogue.mrc": b"".join(record.as_marc() for record in RECORDS),
    "catalogue.xml": b'<collection xmlns="http://www.loc.gov/MARC21/slim">'
    + b"\n".join(map(record_to_xml, RECORDS))
    + b"</collection>",
    "pg_catalog.csv": "Text#,Type,Issued,Title,Language,Authors,Subjects,LoCC,Bookshelves\n"
    '1,Text,1971-12-01,"Two\nlines",en,"Jay, John, 1745-1829",Law -- History; War,E201; JK,'
    "Category: Politics\n2,Sound,2001-01-01,A song,en,,,,\n",
    "corpus.tsv": 'A "text\t<http://v.example/1> <http://v.example/2>\nAnother\t<http://v.example/1>\n',
}


@pytest.fixture
def put(tmp_path):
    """Writes a file, by default the sample of that name."""

    def write(name, content=None):
        content = SAMPLES[name] if content is None else content
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture(params=SAMPLES)
def sample(request, put):
    return put(request.param)


@pytest.fixture
def make_marc():
    return marc


@pytest.fixture
def rows():
    """Reads files, and gives each resource's id, tags, categories and texts, ordered by id."""

    def read(*sources, **options):
        found = tagshelf.read(*sources, **options)
        counts = found.counts().tolil()
        table = [{"id": own} for own in found.ids]
        for row, tags, numbers in zip(table, counts.rows, counts.data, strict=True):
            if tags:
                row["tags"] = dict(
                    zip(found.spellings.gather(np.array(tags)), numbers, strict=True)
                )
        for resource, path in found.categories.select("resource", "category").rows():
            table[resource].setdefault("in", []).append(found.scheme.format(tuple(path)))
        for resource, source, text in found.texts.rows():
            table[resource][source] = text
        return sorted(table, key=lambda row: (row["id"], row.get("title", "")))

    return read
