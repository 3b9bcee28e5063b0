"""When two spellings are one tag."""

import unicodedata

import polars as pl


def tag_key(tag: str) -> str:
    """The form in which tags are compared: NFKC, case folded, single-spaced."""
    return " ".join(unicodedata.normalize("NFKC", tag).casefold().split())


def tag_keys(tags: pl.Series) -> pl.Series:
    """`tag_key` of each tag. Most are their own key, and never leave polars."""
    changing = tags.str.contains(r"[^ -@\[-~]|^ | $|  ").arg_true()
    if changing.is_empty():
        return tags
    spellings = tags.gather(changing)
    distinct = spellings.unique()
    keys = pl.Series([tag_key(tag) for tag in distinct], dtype=pl.String)
    return tags.clone().scatter(changing, spellings.replace_strict(distinct, keys))
