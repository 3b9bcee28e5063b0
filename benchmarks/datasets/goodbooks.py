import html
import re
import zipfile
from pathlib import PurePosixPath

import polars as pl
from defusedxml.ElementTree import fromstring

from .source import Source, github

SOURCE = Source(
    "goodbooks", "goodbooks-10k, by Z. Zając. Tags by Goodreads' users.", "CC BY-SA 4.0"
)
FOLDER = github("zygmuntz/goodbooks-10k", "6dd165b555a7b47b2dd36743a425776e641ff50c", "")


def descriptions(path):
    with zipfile.ZipFile(path) as archive:
        for member in map(PurePosixPath, archive.namelist()):
            if member.suffix == ".xml" and member.stem.isdigit():
                marked = fromstring(archive.read(str(member))).findtext("book/description") or ""
                yield member.stem, " ".join(html.unescape(re.sub("<[^>]*>", " ", marked)).split())


def books(files):
    titles, given, names = (
        pl.read_csv(files.get(f"{FOLDER}{name}.csv"), infer_schema=False, glob=False)
        for name in ("books", "book_tags", "tags")
    )
    about = dict(descriptions(files.get(f"{FOLDER}books_xml/books_xml.zip")))
    resource = pl.col("goodreads_book_id").alias("resource")
    tags = given.join(names, "tag_id", maintain_order="left").filter(pl.col("count").cast(int) > 0)
    description = resource.replace_strict(about, default=None)
    return {
        "tags.csv.gz": tags.select(resource, tag="tag_name", count="count"),
        "texts.csv.gz": titles.select(resource, "title", description=description),
    }
