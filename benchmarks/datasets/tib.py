import json
import re
import zipfile

import polars as pl

from . import layouts
from .source import Source

SOURCE = Source(
    "tib",
    "TIB-SID (sciknoworg/tib-sid). Classes and subjects by the cataloguers of TIB Hannover and its "
    "library network.",
    "CC BY-SA 4.0",
)
ARCHIVE = "https://github.com/sciknoworg/tib-sid/archive/HEAD.zip"
ENGLISH = re.compile(r"/data/(train|dev|test)/.*/en/(?:3A)?(\w+)\.jsonld$")
DEWEY = re.compile(r"\(classificationName=ddc[^)]*\)(\d{3})")
GND, FILED = "https://d-nb.info/gnd/", 20_000
LISTS = dict.fromkeys(["keywords", "sections", "labels"], pl.List(pl.String))


def listed(value):
    """JSON-LD writes a list of one as its item."""
    return value if isinstance(value, list) else [value] if value else []


def uri(node):
    return GND + re.split("[:/]", node["@id"])[-1]


def read(files):
    """The English records, and the labels of the GND entities that they name."""
    rows, names = [], {}
    with zipfile.ZipFile(files.get(ARCHIVE, "tib-sid.zip")) as archive:
        for found in filter(None, map(ENGLISH.search, sorted(archive.namelist()))):
            content = json.loads(archive.read(found.string))
            nodes = content.get("@graph", [content])
            names |= {uri(node): listed(node["sameAs"])[0] for node in nodes if "sameAs" in node}
            record = next((node for node in nodes if "title" in node), {})
            if "dcterms:subject" not in record:  # the test records come without answers too
                continue
            subjects = [text for text in listed(record.get("subject")) if isinstance(text, str)]
            rows.append(
                {
                    "resource": f"tibkat:{found[2]}",
                    "split": found[1],
                    "title": " ".join(listed(record["title"])),
                    "description": " ".join(listed(record.get("abstract"))),
                    # Every scheme's class numbers are among the keywords, and would leak.
                    "keywords": [s for s in subjects if not s.startswith("(classificationName")],
                    "sections": sorted({n[1] for n in map(DEWEY.match, subjects) if n}),
                    "labels": list(map(uri, listed(record["dcterms:subject"]))),
                }
            )
    if not rows:
        raise ValueError("the archive has no English records")
    records = pl.DataFrame(rows, schema_overrides=LISTS)
    return records.unique("resource", keep="first", maintain_order=True), names


def classes(files):
    """A sample of the records that have exactly one Dewey section."""
    section = pl.col("sections").list.first()
    table = layouts.sample(read(files)[0].filter(pl.col("sections").list.len() == 1), FILED)
    category = pl.format("{}00/{}0/{}", section.str.head(1), section.str.head(2), section)
    return {
        "tags.csv.gz": layouts.pairs(table, "keywords", "tag"),
        "texts.csv.gz": table.select("resource", "title", "description"),
        "labels.csv": layouts.labels(table.with_columns(category=category)),
    }


def subjects(files):
    records, names = read(files)
    train = records.filter(split="train")
    test = layouts.sample(records.filter(split="dev"), layouts.TESTED)
    used = records["labels"].explode().unique().to_frame("uri")
    number = pl.col("uri").str.strip_prefix(GND)
    vocabulary = used.with_columns(label=pl.col("uri").replace_strict(names, default=number))
    return layouts.subjects(train, test, ["title", "description"], vocabulary)
