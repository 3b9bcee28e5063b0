"""The tables of each kind of set, by file name. Samples and folds depend only on the ids."""

import hashlib

import polars as pl

FOLDS, TESTED, READERS = 5, 3_000, 40
FEWEST_SAVED, FEWEST_CHOSEN = 30, 3  # by a reader


def scrambled(column):
    """A hash that no library's version changes."""

    def number(text):
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7])

    return pl.col(column).map_elements(number, pl.Int64)


def sample(table, size, by="resource"):
    return table.sort(scrambled(by)).head(size)


def tested(table):
    """How many of these resources to test on."""
    return min(TESTED, table.height // FOLDS)


def pairs(table, lists, name, *before):
    """A row for each item of a column of lists."""
    rows = table.select(*before, "resource", pl.col(lists).alias(name)).explode(name)
    rows = rows.with_columns(pl.col(name).str.strip_chars()).filter(pl.col(name) != "")
    return rows.unique(maintain_order=True)


def labels(table, family="resource"):
    """Resources of one family, such as an author, share a fold."""
    return table.select("resource", "category", fold=scrambled(family) % FOLDS)


def subjects(train, test, texts, vocabulary=None):
    """The resources have a list `labels`: URIs of the vocabulary, or else tags."""
    name = "tag" if vocabulary is None else "category"
    tables = {
        "texts.csv.gz": pl.concat([train, test]).select("resource", *texts),
        "train.csv.gz": pairs(train, "labels", name),
        "test.csv.gz": pairs(test, "labels", name),
    }
    if vocabulary is not None:
        lines = pl.format("<{}>", "uri"), pl.col("label").str.replace_all(r"\s+", " ")
        tables["vocabulary.tsv"] = vocabulary.unique("uri", keep="first").sort("uri").select(lines)
    return tables


def readers(saved, candidates, chosen):
    """Up to 40 of the users who saved and chose enough."""

    def with_enough(table, fewest):
        return table.group_by("user").len().filter(pl.col("len") >= fewest).select("user")

    users = with_enough(saved, FEWEST_SAVED).join(with_enough(chosen, FEWEST_CHOSEN), "user")
    theirs = pl.col("user").is_in(sample(users, READERS, "user")["user"].implode())
    return {
        "bookmarks.csv.gz": saved.filter(theirs),
        "candidates.csv.gz": candidates,
        "chosen.csv.gz": chosen.filter(theirs).select("user", "resource"),
    }


def anonymous(column):
    """Users as numbers, since no benchmark needs their names."""
    return pl.format("u{}", pl.col(column).rank("dense"))
