"""Run `tagshelf classify` on tables, and set its answers beside the truth."""

import tempfile
from pathlib import Path

import polars as pl
from folders import load
from measuring import measure, tagshelf

RIGHT = pl.col("category") == pl.col("truth")
FILED = pl.col("category") != ""
# An answer that backs off to a broader category is right if the true one lies under it.
ABOVE = pl.format("{}/", "truth").str.starts_with(pl.format("{}/", "category"))


def classify(data, truth, *options):
    """The cost, and `truth`, `category` and `confidence` for each resource of `truth`.

    `data` holds paths and frames. A resource with no answer has an empty category.
    """
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.csv") for number in range(len(data))]
        for number, given in enumerate(data):
            if isinstance(given, pl.DataFrame):
                given.write_csv(files[number])
            else:
                files[number] = given
        out = Path(folder, "answers.csv")
        cost = measure(tagshelf("classify", *files, "-o", out, *options))
        answers = load(out).select("resource", "category", "confidence")
    rows = truth.select("resource", truth="category").join(answers, "resource", "left")
    return cost, rows.with_columns(
        pl.col("category").fill_null(""), pl.col("confidence").cast(float).fill_null(0)
    )
