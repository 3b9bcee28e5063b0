"""Read the data folders that docs/benchmarks.md describes. Any table may be gzipped."""

import polars as pl


def find(folder, name):
    """The path of a table, or None."""
    return min(folder.glob(f"{name}.csv*"), default=None)


def load(path):
    return pl.read_csv(path, infer_schema=False, glob=False)


def table(folder, name):
    if not (path := find(folder, name)):
        raise SystemExit(f"{folder} has no {name}.csv. See docs/benchmarks.md.")
    return load(path)


def tag_counts(folder):
    """`resource`, `tag`, and how often it was given."""
    tags = table(folder, "tags")
    count = pl.col("count").cast(int).sum() if "count" in tags else pl.len()
    return tags.group_by("resource", "tag", maintain_order=True).agg(count=count)


def evidence(folder):
    """The files of tags and texts that the folder has."""
    return [path for name in ("tags", "texts") if (path := find(folder, name))]


def label_files(folder):
    """By task: `books/labels-ddc.csv` is books-ddc."""
    return {
        folder.resolve().name + path.name.split(".")[0].removeprefix("labels"): path
        for path in sorted(folder.glob("labels*.csv*"))
    }
