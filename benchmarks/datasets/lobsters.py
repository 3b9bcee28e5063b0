import gzip
import re
import sqlite3
from contextlib import closing

import polars as pl

from . import layouts
from .source import Source, github

SOURCE = Source(
    "lobsters",
    "gustafe/hackernews-lobsters-pairs. Links and tags by Lobsters' users.",
    "the Unlicense; Lobsters' own terms for the content are unstated",
)
DUMP = github(
    "gustafe/hackernews-lobsters-pairs",
    "32d88f7ebf82ea708436001d679f661ac4cf5296",
    "Data/lobsters-{}.sql.gz",
)
YEARS, SMALL = range(2016, 2022), 1_500
COLUMNS = "id primary key, created_time, url, title, submitter, comments, score, tags"
INSERT = re.compile(r"^INSERT INTO [^\s(]+", re.IGNORECASE)


def inserts(path):
    """A dump's INSERT statements, aimed at our table. Nothing else in it is run."""
    statement = ""
    with gzip.open(path, "rt", encoding="utf-8", errors="replace") as file:
        for line in file:
            if sqlite3.complete_statement(statement := statement + line):
                statement, found = INSERT.subn("REPLACE INTO stories", statement.strip())
                if found:
                    yield statement
                statement = ""


def stories(files):
    """Those that have a link and tags, the oldest first."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE stories ({COLUMNS})")
        for year in YEARS:
            for statement in inserts(files.get(DUMP.format(year))):
                database.execute(statement)
        rows = database.execute(
            "SELECT submitter, 'lobsters:' || id, title, url, "
            "strftime('%Y-%m-%dT%H:%M:%SZ', created_time, 'auto'), tags "
            "FROM stories WHERE url != '' AND tags != ''"
        ).fetchall()
    table = pl.DataFrame(rows, ["user", "resource", "title", "url", "time", "labels"], orient="row")
    table = table.sort("time", "resource").unique("url", keep="first", maintain_order=True)
    return table.with_columns(pl.col("labels").str.split(","), user=layouts.anonymous("user"))


def earlier_and_later(files):
    table = stories(files)
    border = table.height - layouts.tested(table)
    return table[:border], table[border:]


def tags(files):
    return layouts.subjects(*earlier_and_later(files), ["title", "url"])


def few_tags(files):
    earlier, later = earlier_and_later(files)
    return layouts.subjects(earlier.tail(SMALL), later, ["title", "url"])


def readers(files):
    earlier, later = (part.drop("labels") for part in earlier_and_later(files))
    return layouts.readers(earlier, later.drop("user"), later)
