"""A sample of a built set as one table, such as an owner of a pile would bring."""

import polars as pl
from folders import find, load, table, tag_counts

from . import layouts
from .source import Unavailable

SIZE, MOST_TAGS = 3_000, 30
# Each catalogue's set and labels, and whether a category is only the end of its path.
CATALOGUES = {
    "tib-ddc": ("tib-en", "labels", True),
    "gutenberg": ("gutenberg", "labels", True),
    "sounds": ("sounds", "labels", False),
    "books-ddc": ("books", "labels-ddc", True),
    "lastfm": ("lastfm", "labels", False),
}


def catalogue(root, name):
    built, labels, shortened = CATALOGUES[name]
    folder = root / built
    if not (path := find(folder, labels)):
        raise Unavailable(f"it is drawn from {folder / labels}.csv, which is missing.")
    commonest = pl.col("tag").sort_by("count", descending=True, maintain_order=True).head(MOST_TAGS)
    tags = tag_counts(folder).group_by("resource").agg(tags=commonest.str.join("|"))
    rows = layouts.sample(load(path), SIZE)
    for part in *([table(folder, "texts")] if find(folder, "texts") else []), tags:
        rows = rows.join(part, "resource", "left", maintain_order="left")
    category = pl.col("category").str.split("/").list.last() if shortened else "category"
    return {f"{name}.csv.gz": rows.select(pl.exclude("category", "fold"), category)}
