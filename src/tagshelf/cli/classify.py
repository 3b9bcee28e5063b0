"""`tagshelf classify` and `tagshelf train`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from tagshelf.cli import engine, learning, options, results
from tagshelf.cli.preparation import Prepare, prepares
from tagshelf.cli.terminal import counted, say

if TYPE_CHECKING:
    import polars as pl

    from tagshelf.classify.classifier import Classifier
    from tagshelf.folksonomy.collection import Collection

WRITE_BACK_PRECISION = 0.9
REPORTED = 500  # suggestions; the rest are only counted


@click.command()
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    help="A table (.csv, .tsv, .xlsx, .jsonl, .parquet), or your own bookmarks (.html) or MARC "
    "records (.mrc, .xml) with the answers in place.",
)
@learning.model
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, max_open=True),
    metavar="P",
    help="File only as deep as keeps this share right, such as 0.95, and leave the rest for "
    "review. Bookmarks and MARC default to 0.9; 0 files everything.",
)
@click.option("--all", "everything", is_flag=True, help="Answer for the filed resources too.")
@options.report
@options.reads_data()
@engine.chooses
@prepares
@learning.learns
def classify(
    data: options.Data,
    spark: engine.Spark | None,
    make: learning.Make,
    prepare: Prepare,
    output: str | None,
    model: str | None,
    precision: float | None,
    everything: bool,
    report: str | None,
) -> None:
    """Learn from the filed resources, and file the others.

    \b
    Examples:
      tagshelf classify catalogue.csv -o filed.csv --report report.html
      tagshelf classify new.csv --model books.model --precision 0.95
    """
    import numpy as np
    import polars as pl

    from tagshelf.formats import check_write_back, write_back, writes_back

    data.protect(output, report, also=(model,))
    back = output if output and writes_back(output) and not spark else None
    results.check(None if back else output)
    classifier = make(model)
    tally = _Tally()
    if spark:
        if not model:
            learning.say_learned(spark.fit(classifier))
        tables = tally.watch(spark.stream(classifier, everything, precision or None))
    else:
        collection = read_for(data, classifier if model else None)
        rows = np.arange(len(collection)) if everything else collection.unfiled
        if back:
            check_write_back(collection, back)
            precision = WRITE_BACK_PRECISION if precision is None else precision
        prepared = prepare(collection)
        if not model:
            learning.say_learned(classifier.fit(prepared))
        tables = tally.watch(classifier.stream(prepared, rows, precision or None))
    if back:
        answers = pl.concat(tables).with_columns(key=collection.keys.gather(rows))
        say(
            f"Wrote {back}, with {counted(write_back(collection, answers, back), 'answer')} in "
            "place."
        )
    else:
        results.emit(tables, output)
    say(tally.summary(precision))
    if report:
        from tagshelf.reports.classification import write_classification

        write_classification(
            classifier.validation, report, data.paths, classifier, tally.sample, tally.rows
        )
        say(f"Wrote the report to {report}.")


@click.command()
@click.option("--output", "-o", required=True, metavar="MODEL", help="Where to save the model.")
@options.reads_data()
@engine.chooses
@prepares
@learning.learns
def train(
    data: options.Data,
    spark: engine.Spark | None,
    make: learning.Make,
    prepare: Prepare,
    output: str,
) -> None:
    """Learn from the filed resources, and save the model.

    \b
    Example:
      tagshelf train catalogue.csv -o books.model
    """
    data.protect(output)
    classifier = spark.fit(make(None)) if spark else make(None).fit(prepare(data.read()))
    learning.say_learned(classifier)
    classifier.save(output)
    say(f"Wrote the model to {output}.")


def read_for(data: options.Data, trained: "Classifier | None") -> "Collection":
    """The data, with its categories read as a saved model writes them."""
    if trained is None:
        return data.read()
    collection = data.read(scheme=trained.scheme, depth=trained.depth)
    trained.check_scheme(collection)
    return collection


@dataclass
class _Tally:
    """Counts the rows that stream past, and keeps the first for the report."""

    rows: int = 0
    filed: int = 0
    unsure: int = 0
    expected: float = 0
    sample: "pl.DataFrame | None" = None

    def watch(self, tables: Iterable["pl.DataFrame"]) -> Iterator["pl.DataFrame"]:
        from tagshelf.classify.suggestions import UNSURE

        for table in tables:
            self.rows += table.height
            self.filed += table["category"].count()
            self.unsure += int(table["because"].str.starts_with(UNSURE).sum())
            self.expected += float(table["confidence"].sum())
            self.sample = (table if self.sample is None else self.sample.vstack(table)).head(
                REPORTED
            )
            yield table

    def summary(self, precision: float | None) -> str:
        if not self.rows:
            return "Every resource is filed already. `tagshelf audit` looks for misfiled ones."
        lines = [f"Filed {self.filed:,} of {counted(self.rows, 'resource')}"]
        lines[0] += (
            f", and expects about {min(self.expected / self.filed, 0.99):.0%} of those to be right."
            if self.filed
            else "."
        )
        if self.unsure:
            lines.append(f"Left {self.unsure:,} for review, to keep a precision of {precision}.")
        if unknown := self.rows - self.filed - self.unsure:
            lines.append(f"{unknown:,} had no tag or word that occurs in a filed resource.")
        return " ".join(lines)
