import zipfile
from pathlib import PurePosixPath

import polars as pl

from .source import Source

SOURCE = Source(
    "hetrec",
    "HetRec 2011, by I. Cantador, P. Brusilovsky and T. Kuflik, through GroupLens. "
    "Tags by the users of Last.fm and Delicious.",
    "non-commercial use only",
)
ARCHIVE = "https://files.grouplens.org/datasets/hetrec2011/hetrec2011-{}-2k.zip"


def table(path, name, columns):
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(member).name: member for member in archive.namelist()}
        content = archive.read(members[name])
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = content.decode("latin-1")
    options = {"separator": "\t", "quote_char": None, "infer_schema": False}
    found = pl.read_csv(text.encode(), **options)
    return found.select(pl.nth(place).alias(column) for place, column in enumerate(columns))


def assignments(path, name):
    given = table(path, name, ["user", "resource", "id", "day", "month", "year"])
    named = given.join(table(path, "tags.dat", ["id", "tag"]), "id", maintain_order="left")
    time = pl.date(*(pl.col(part).cast(int) for part in ("year", "month", "day")))
    return {"tags.csv.gz": named.select("user", "resource", "tag", time=time)}


def lastfm(files):
    return assignments(files.get(ARCHIVE.format("lastfm")), "user_taggedartists.dat")


def delicious(files):
    return assignments(files.get(ARCHIVE.format("delicious")), "user_taggedbookmarks.dat")
