"""From category cells to the categories that a collection trains on."""

import polars as pl

from tagshelf.folksonomy.batch import MACHINE, PERSON, REVIEW
from tagshelf.taxonomy import LCC, Dewey, Paths, Scheme

PATH = pl.List(pl.String)


def settle(
    cells: pl.DataFrame, scheme: Scheme | None, depth: int | None
) -> tuple[pl.DataFrame, Scheme, int | None, list[str]]:
    """The categories, their scheme and depth, and remarks on what was set aside.

    Without a scheme, the one that files most resources is taken.
    """
    remarks = []
    cells = cells.with_columns(pl.col("origin").fill_null(PERSON))
    cells = cells.filter(pl.col("category").str.strip_chars() != "")
    if machine := (cells["origin"] == MACHINE).sum():
        remarks.append(f"Machine-made categories, neither learned from nor scored: {machine:,}.")
    cells = cells.filter(pl.col("origin") != MACHINE)
    scheme = scheme or _fullest(cells, remarks)
    depth = depth or scheme.default_depth

    parsed = _parse(cells, scheme)
    unusable = parsed.filter(pl.col("path").is_null())["category"]
    if len(unusable):
        examples = ", ".join(map(repr, unusable.unique().sort().head(3)))
        remarks.append(
            f"Categories unusable in {scheme.title}: {len(unusable):,}, such as {examples}."
        )
    if isinstance(scheme, Paths):
        cell_paths = parsed.unique("category").sort("category").select("category", "path").rows()
        if others := [c for c, path in cell_paths if path and Paths().parse(c) != tuple(path)]:
            remarks.append(
                f"Categories that differ only in letter case or spacing count as one, such as "
                f"{others[0]!r}. --scheme paths keeps them apart."
            )
    reviewed = pl.col("origin") == REVIEW
    categories = (
        parsed.drop_nulls("path")
        .filter(reviewed | ~reviewed.any().over("resource"))
        .select("resource", category=pl.col("path").list.slice(0, depth), origin="origin")
        .unique()
        .sort("resource", "category")
    )
    return categories, scheme, depth, remarks


def _fullest(cells: pl.DataFrame, remarks: list[str]) -> Scheme:
    plain = cells.filter(pl.col("scheme").fill_null(Paths.name) == Paths.name)
    spellings = plain.group_by("category").len().sort("len", "category", descending=[True, False])
    rivals: list[tuple[Scheme, pl.DataFrame]] = [
        (Paths.as_written(spellings["category"]), plain),
        *((scheme, cells.filter(scheme=scheme.name)) for scheme in (Dewey(), LCC())),
    ]
    present = [(scheme, rows) for scheme, rows in rivals if rows.height] or rivals[:1]
    if len(present) == 1:
        return present[0][0]
    filed = [_parse(cells, s).drop_nulls("path")["resource"].n_unique() for s, _ in present]
    best = present[filed.index(max(filed))][0]
    found = ", ".join(f"{n:,} under {s.title}" for (s, _), n in zip(present, filed, strict=True))
    remarks.append(f"Resources filed: {found}. Using {best.title}; --scheme chooses another.")
    return best


def _parse(cells: pl.DataFrame, scheme: Scheme) -> pl.DataFrame:
    """The path of each cell that is in this scheme, or does not say which it is in."""
    cells = cells.filter(pl.col("scheme").fill_null(scheme.name) == scheme.name)
    distinct = cells["category"].unique()
    paths = [list(path) if (path := scheme.parse(cell)) else None for cell in distinct]
    return cells.join(pl.DataFrame([distinct, pl.Series("path", paths, PATH)]), on="category")
