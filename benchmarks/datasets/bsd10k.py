import polars as pl

from . import layouts
from .source import Source, github

SOURCE = Source(
    "bsd10k",
    "BSD10k, by P. Anastasopoulou, J. Torrey, X. Serra and F. Font. Classes by the annotators of "
    "the Music Technology Group, Universitat Pompeu Fabra; tags by Freesound's users.",
    "CC BY 4.0",
)
TABLE = github("allholy/BSD10k", "fddd45da07bcc6fc59d266e82e69230bb7e1abec", "BSD10k_metadata.csv")


def sounds(files):
    table = pl.read_csv(files.get(TABLE), infer_schema=False, glob=False).select(
        "title",
        "uploader",
        pl.col("tags").str.split(","),
        resource="sound_id",
        user=layouts.anonymous("uploader"),
        category=pl.format("{}/{}", "class_top", "class"),
    )
    return {
        "tags.csv.gz": layouts.pairs(table, "tags", "tag", "user"),
        "texts.csv.gz": table.select("resource", "title"),
        "labels.csv": layouts.labels(table, "uploader"),
    }
