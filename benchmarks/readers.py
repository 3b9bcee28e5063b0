"""CPU time and peak memory of each reader at two sizes, on generated files.

python benchmarks/readers.py [--sizes 10000 100000] [FORMAT ...]
"""

import argparse
import csv
import io
import json
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import polars as pl

from tagshelf.formats import write_table
from tagshelf.formats.marc_records import XML_END, XML_START, Field, Marc

# A fresh process reads a tiny file of the format first, so that imports are not counted.
MEASURE = """
import re, sys, time, tagshelf
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
tagshelf.read(sys.argv[1])
start, before = time.process_time(), peak()
found = tagshelf.read(sys.argv[2])
print(len(found), time.process_time() - start, peak() - before)
"""


def items(count):
    rng = random.Random(0)
    for i in range(count):
        digits = f"978{i * 7 + 100_001:09}"
        check = -sum(int(d) * (3 if place % 2 else 1) for place, d in enumerate(digits)) % 10
        words = [f"word{int(20_000 ** rng.random())}" for _ in range(30)]
        yield SimpleNamespace(
            id=str(i),
            isbn=f"{digits}{check}",
            url=f"https://site{i % 997}.example/page/{i}",
            tags=words[:5],
            title=" ".join(words[5:10]) + " é",
            text=" ".join(words[10:]),
            ddc=f"{rng.randrange(1000):03}.{rng.randrange(100)}",
            time=1_500_000_000 + i,
        )


def table(header, row, separator=","):
    def write(found):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([header.split(","), *map(row, found)])
        return text.getvalue()

    return write


def joined(start, each, end=""):
    return lambda found: start + "".join(map(each, found)) + end


def plain(x):
    return {"resource": x.id, "tags": x.tags, "category": x.ddc, "title": x.title, "text": x.text}


def frame(found):
    return pl.DataFrame(list(map(plain, found)))


def marc(x):
    fields = [("020", x.isbn), ("082", x.ddc), ("245", x.title), ("520", x.text)]
    fields += [("650", tag) for tag in x.tags]
    coded = [Field(tag.encode(), b" 0\x1fa" + value.encode()) for tag, value in fields]
    return Marc(b"00000nam a2200000 a 4500", [Field(b"001", x.id.encode()), *coded])


def netscape(x):
    folder = f"</DL><p>\n<DT><H3>{x.ddc[0]}</H3>\n<DL><p>\n" if x.id.endswith("00") else ""
    link = f'<DT><A HREF="{x.url}" ADD_DATE="{x.time}" TAGS="{",".join(x.tags)}">{x.title}</A>'
    return f"{folder}{link}\n<DD>{x.text}\n"


def rss(x):
    tags = "".join(f"<category>{tag}</category>" for tag in x.tags)
    text = f"<title>{x.title}</title><link>{x.url}</link><description>{x.text}</description>"
    return f"<item>{text}{tags}</item>\n"


def atom(x):
    tags = "".join(f'<category term="{tag}"/>' for tag in x.tags)
    day = datetime.fromtimestamp(x.time, UTC).isoformat()
    text = f'<title>{x.title}</title><summary type="html">&lt;p&gt;{x.text}&lt;/p&gt;</summary>'
    return f'<entry>{text}<link href="{x.url}"/><updated>{day}</updated>{tags}</entry>\n'


def ris(x):
    tags = "".join(f"KW  - {tag}\n" for tag in x.tags)
    return f"TY  - JOUR\nTI  - {x.title}\nDO  - 10.1000/{x.id}\nAB  - {x.text}\n{tags}ER  - \n"


def bibtex(x):
    fields = {"title": x.title, "abstract": x.text, "keywords": ", ".join(x.tags)}
    return f"@misc{{k{x.id},\n" + "".join(f"{k} = {{{v}}},\n" for k, v in fields.items()) + "}\n"


def post(x):
    return {"href": x.url, "description": x.title, "extended": x.text, "tags": " ".join(x.tags)}


def book(x):
    return {"books_id": x.id, "title": x.title, "isbn": [x.isbn], "tags": x.tags, "ddc": [x.ddc]}


WRITERS = {
    "table.csv": frame,
    "table.jsonl": frame,
    "table.parquet": frame,
    "table.xlsx": frame,
    "goodreads.csv": table(
        "Book Id,Title,ISBN13,Bookshelves,Exclusive Shelf,My Review",
        lambda x: [x.id, x.title, f'="{x.isbn}"', ", ".join(x.tags), "read", x.text],
    ),
    "librarything.tsv": table(
        "Book Id,Title,Primary Author,Tags,ISBN,Subjects,Dewey Decimal",
        lambda x: [x.id, x.title, "A", ", ".join(x.tags), f"[{x.isbn}]", x.text, x.ddc],
        "\t",
    ),
    "librarything.json": lambda found: json.dumps({x.id: book(x) for x in found}),
    "calibre.csv": table(
        "id,title,authors,identifiers,tags,comments",
        lambda x: [x.id, x.title, "A", f"isbn:{x.isbn}", ", ".join(x.tags), x.text],
    ),
    "zotero.csv": table(
        "Key,Item Type,Title,DOI,Url,Abstract Note,Manual Tags",
        lambda x: [x.id, "report", x.title, f"10.1000/{x.id}", x.url, x.text, "; ".join(x.tags)],
    ),
    "gutenberg.csv": table(
        "Text#,Type,Title,Subjects,LoCC",
        lambda x: [x.id, "Text", x.title, " -- ".join(x.tags), "PR"],
    ),
    "pocket.csv": table(
        "title,url,time_added,tags,status",
        lambda x: [x.title, x.url, x.time, "|".join(x.tags), "unread"],
    ),
    "pocket.html": joined(
        "<html><title>Pocket Export</title><ul>",
        lambda x: f'<li><a href="{x.url}" tags="{",".join(x.tags)}">{x.title}</a></li>\n',
        "</ul></html>",
    ),
    "raindrop.csv": table(
        "title,excerpt,url,folder,tags",
        lambda x: [x.title, x.text, x.url, x.ddc[0], ", ".join(x.tags)],
    ),
    "netscape.html": joined(
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><DT><H3>A</H3><DL>", netscape, "</DL></DL>"
    ),
    "pinboard.json": lambda found: json.dumps(list(map(post, found))),
    "pinboard.xml": joined(
        "<posts>",
        lambda x: "<post " + " ".join(f'{k}="{v}"' for k, v in post(x).items()) + "/>\n",
        "</posts>",
    ),
    "feed.rss": joined('<rss version="2.0"><channel>', rss, "</channel></rss>"),
    "feed.atom": joined('<feed xmlns="http://www.w3.org/2005/Atom">', atom, "</feed>"),
    "feed.json": lambda found: json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "items": list(map(vars, found))}
    ),
    "papers.ris": joined("", ris),
    "papers.bib": joined("", bibtex),
    "marc.mrc": lambda found: b"".join(marc(x).as_iso() for x in found),
    "marc.xml": lambda found: XML_START + b"".join(marc(x).as_xml() for x in found) + XML_END,
    "annif.tsv": joined("", lambda x: f"{x.text}\t<http://v.example/{x.ddc[:2]}>\n"),
}


def write(path, content):
    if isinstance(content, pl.DataFrame):
        write_table(content, path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", default=list(WRITERS))
    parser.add_argument("--sizes", nargs=2, type=int, default=[10_000, 100_000])
    arguments = parser.parse_args()
    small, large = arguments.sizes
    found = list(items(large))
    print(f"| File | s, {small:,} | s, {large:,} | MB, {small:,} | MB, {large:,} |")
    print("|---|--:|--:|--:|--:|")
    for name in arguments.formats:
        figures = []
        with tempfile.TemporaryDirectory() as folder:
            tiny = write(Path(folder, f"tiny-{name}"), WRITERS[name](found[:10]))
            for size in (small, large):
                path = write(Path(folder, name), WRITERS[name](found[:size]))
                printed = subprocess.check_output([sys.executable, "-c", MEASURE, tiny, path])
                read, seconds, megabytes = map(float, printed.split())
                assert read == size, f"{name}: {read:.0f} resources of {size}"
                figures.append((f"{seconds:.2f}", f"{megabytes:.0f}"))
        cells = [cell for pair in zip(*figures, strict=True) for cell in pair]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
