"""`tagshelf stats`."""

import json
from typing import TYPE_CHECKING

import click

from tagshelf.cli import options, results
from tagshelf.cli.preparation import Prepare, prepares
from tagshelf.cli.terminal import printable, say

if TYPE_CHECKING:
    from tagshelf.folksonomy.statistics import Statistics


@click.command()
@options.as_json
@options.report
@click.option("--output", "-o", metavar="FILE", help="Write every user's measures as a table.")
@prepares
@options.reads_data()
def stats(
    data: options.Data, prepare: Prepare, as_json: bool, report: str | None, output: str | None
) -> None:
    """Describe the folksonomy and its users.

    \b
    Example:
      tagshelf stats tags.csv --report stats.html -o users.csv
    """
    from tagshelf.folksonomy.statistics import statistics

    data.protect(report, output)
    results.check(output)
    figures = statistics(prepare(data.read()))
    for note in figures.notes:
        say(note)
    if output:
        results.emit(figures.users, output)
    if report:
        from tagshelf.reports.statistics import write_statistics

        write_statistics(figures, report, data.paths)
        say(f"Wrote the report to {report}.")
    click.echo(json.dumps(figures.as_dict()) if as_json else printable(_summary(figures)))


def _summary(figures: "Statistics") -> str:
    from tagshelf.folksonomy.users import MEASURES

    lines = [f"{figures.assignments:,} assignments of {figures.tags:,} distinct tags", ""]
    lines.append(f"{'':9} {'in all':>13} {'tagged':>13} {'of them filed':>14} {'tags each':>10}")
    for unit, total, tagged, filed, _, tags in figures.coverage.iter_rows():
        shown = "" if filed is None else f"{filed:,}"
        lines.append(f"{unit.title():9} {total:13,} {tagged:13,} {shown:>14} {tags:10,.2f}")
    commonest = figures.commonest.select("tag", "bookmarks").iter_rows()
    topics = {
        "Commonest tags, by bookmarks": [
            f"{n:13,}  {' '.join(tag.split())}" for tag, n in commonest
        ],
        "A resource's tags, against its commonest": [
            f"rank {rank:<3} {share:6.1%}"
            for rank, share, _ in figures.rank_profile.iter_rows()
            if rank in (2, 5, 10, 100)
        ],
        "Share of a bookmark's tags that are new to its resource": [
            f"bookmark {position:<3} {share:6.1%}"
            for position, share, _ in figures.novelty.iter_rows()
            if position in (2, 5, 10, 100)
        ],
        "Share of tags on more, as many and fewer": [
            f"{f'{a} than {b}':<24} {more:6.1%} {same:6.1%} {fewer:6.1%}"
            for a, b, more, same, fewer in figures.spread.iter_rows()
        ],
        "Correlation of the weightings: Pearson and Spearman": [
            f"{a} and {b} {pearson:6.3f} {spearman:6.3f}"
            for a, b, pearson, spearman in figures.correlations.iter_rows()
        ],
        "The median user; low marks a Categorizer, high a Describer": [
            f"{name.upper():<7} {median:.3f}"
            for name in MEASURES
            if isinstance(median := figures.users[name].median(), float)
        ],
    }
    for heading, rows in topics.items():
        lines += ["", heading, *(f"  {row}" for row in rows)] if rows else []
    return "\n".join(lines)
