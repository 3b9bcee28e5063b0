import polars as pl

from . import layouts
from .source import Source

SOURCE = Source(
    "gutenberg",
    "Project Gutenberg's catalogue. Subject headings and classes by its cataloguers.",
    "the catalogue is in the public domain",
)
CATALOGUE = "https://www.gutenberg.org/cache/epub/feeds/pg_catalog.csv.gz"


def gutenberg(files):
    """The books that have subject headings and exactly one LCC subclass."""
    table = pl.read_csv(files.get(CATALOGUE), infer_schema=False, glob=False)
    # American history comes with its numbers, as in E151.
    subclasses = pl.col("LoCC").str.extract_all(r"[A-Z]+").list.unique()
    subclass = subclasses.list.first()
    table = table.filter(subclasses.list.len() == 1, pl.col("Subjects") != "").select(
        resource="Text#",
        title=pl.col("Title").str.replace_all(r"\s+", " "),
        tags=pl.col("Subjects").str.replace_all(" -- ", ";").str.split(";"),
        category=pl.format("{}/{}", subclass.str.head(1), subclass),
        author=pl.coalesce(pl.col("Authors").str.extract(r"^([^;]+)"), "Text#"),
    )
    return {
        "tags.csv.gz": layouts.pairs(table, "tags", "tag"),
        "texts.csv.gz": table.select("resource", "title"),
        "labels.csv": layouts.labels(table, "author"),
    }
