"""The report of `stats`."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from tagshelf.core.files import PathLike
from tagshelf.folksonomy.statistics import Statistics
from tagshelf.folksonomy.users import MEASURES
from tagshelf.reports.page import render, write_text
from tagshelf.reports.plots import Axis, Line, Plot, histogram, lines

BINS = 30
EXTREMES = 10  # users shown from each end
_MEANINGS = {
    "tpp": "Tags per bookmark",
    "trr": "Distinct tags per resource",
    "orphan": "Share of a user's tags that they seldom use",
}


def write_statistics(figures: Statistics, path: PathLike, files: Iterable[PathLike] = ()) -> None:
    """`files` name the data in the page's heading."""
    users = figures.users.drop_nulls("tpp").sort("tpp", "assignments", descending=[False, True])
    several = users.height > 1
    page = render(
        "statistics.html",
        figures=figures,
        files=list(files),
        usage=_usage(figures.usage),
        ranks=_profile(
            "A resource's tags by rank",
            figures.rank_profile,
            "Rank in the resource",
            "Users, against its commonest tag's",
        ),
        novelty=_profile(
            "New tags in a resource's bookmarks",
            figures.novelty,
            "Bookmark, in order of time",
            "Tags new to the resource",
        ),
        measures=[_histogram(users[name]) for name in MEASURES if several],
        users=users
        if users.height <= 2 * EXTREMES
        else pl.concat([users.head(EXTREMES), users.tail(EXTREMES)]),
    )
    write_text(page, path)


def _usage(usage: pl.DataFrame) -> Plot:
    units = usage.drop("rank", "percentile")
    return lines(
        "How widely tags are used",
        [Line(unit.name.title(), usage["percentile"], unit) for unit in units],
        Axis("Tag's rank, as a share of all tags", "log", percent=True),
        Axis("Share that carry the tag", "log", percent=True),
    )


def _profile(title: str, table: pl.DataFrame, across: str, up: str) -> Plot | None:
    if table.height < 2:
        return None
    line = Line(title, table.to_series(), table["share"])
    return lines(title, [line], Axis(across, whole=True), Axis(up, percent=True, limits=(0, 1.03)))


def _histogram(measure: pl.Series) -> Plot:
    """The last bin takes the top hundredth too, or a few users would stretch the axis."""
    values = measure.to_numpy()
    heights, edges = np.histogram(values.clip(max=np.quantile(values, 0.99, method="higher")), BINS)
    return histogram(
        measure.name.upper(),
        edges,
        heights,
        Axis(_MEANINGS[measure.name]),
        Axis("Users", whole=True),
    )
