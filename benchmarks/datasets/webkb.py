import re
import tarfile

import polars as pl

from . import layouts
from .source import Source

SOURCE = Source("webkb", "WebKB, classified by Carnegie Mellon's text learning group.", None)
ARCHIVE = "http://www.cs.cmu.edu/afs/cs.cmu.edu/project/theo-20/www/data/webkb-data.gtar.gz"
PAGE = re.compile(r"webkb/(course|department|faculty|project|staff|student)/")
HEADERS = re.compile(r"\A(?:[\w-]+:.*\n)+\s*\n")  # the server's, which most pages begin with


def webkb(files):
    """The thesis's six classes. Addresses are left out, as they often name the class."""
    with tarfile.open(files.get(ARCHIVE)) as archive:
        pages = sorted(
            (member.name, found[1], archive.extractfile(member).read().decode("latin-1"))
            for member in archive
            if member.isfile() and (found := PAGE.search(member.name))
        )
    rows = [(f"page{n}", kind, HEADERS.sub("", page)) for n, (_, kind, page) in enumerate(pages)]
    table = pl.DataFrame(rows, ["resource", "category", "html"], orient="row")
    return {"texts.csv.gz": table.drop("category"), "labels.csv": layouts.labels(table)}
