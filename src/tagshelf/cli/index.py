"""`tagshelf index` and `tagshelf tag`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from tagshelf.cli import learning, options, results
from tagshelf.cli.terminal import counted, say

if TYPE_CHECKING:
    import polars as pl

    from tagshelf.folksonomy.collection import Collection


def _suggests(output: str) -> Callable[[options.Command], options.Command]:
    """The options of both commands. `output` says what is written back."""
    own = [
        click.option(
            "--output",
            "-o",
            metavar="FILE",
            help=f"A table (.csv, .tsv, .xlsx, .jsonl, .parquet), or your own {output} with the "
            "suggestions in place.",
        ),
        learning.model,
        click.option(
            "--limit",
            type=click.IntRange(1),
            metavar="N",
            help="At most so many for each resource. By default, as many as their confidences "
            "justify.",
        ),
        click.option(
            "--threshold",
            type=click.FloatRange(0, 1),
            metavar="P",
            help="Only suggestions with this confidence or more.",
        ),
        click.option(
            "--precision",
            type=click.FloatRange(0, 1, max_open=True),
            metavar="P",
            help="Only as many as keep this share right. Your own files default to 0.9 unless "
            "--threshold is given; 0 lifts that.",
        ),
        click.option(
            "--all", "everything", is_flag=True, help="Also add to resources that have some."
        ),
        options.report,
        options.reads_data(),
        learning.indexes,
    ]
    return lambda command: options.with_options(command, own)


@click.command()
@_suggests("MARC records (.mrc, .xml)")
@learning.vocabulary_code
def index(**arguments: Any) -> None:
    """Suggest several subjects for each resource that has none.

    It learns from the resources that have subjects, and from the labels in --scheme.

    \b
    Examples:
      tagshelf index corpus.tsv new.csv --scheme yso.ttl -o subjects.csv
      tagshelf index catalogue.mrc --scheme yso.ttl -o indexed.mrc
      tagshelf index new.csv --model yso.model --limit 5
      tagshelf index document.txt --model yso.model
    """
    _suggest("index", **arguments)


@click.command()
@_suggests("bookmarks (.html)")
def tag(**arguments: Any) -> None:
    """Suggest tags, from those already in use, for each resource that has none.

    \b
    Examples:
      tagshelf tag metadata.db -o tags.csv
      tagshelf tag bookmarks.html --threshold 0.5 -o tagged.html
    """
    _suggest("tag", **arguments)


def _suggest(
    job: str,
    data: options.Data,
    make: learning.Make,
    output: str | None,
    model: str | None,
    limit: int | None,
    threshold: float | None,
    precision: float | None,
    everything: bool,
    report: str | None,
) -> None:
    import numpy as np
    import polars as pl

    from tagshelf.formats import writes_back
    from tagshelf.index.model import Cutoff
    from tagshelf.index.summary import sentences

    data.protect(output, report, also=(model,))
    back = output if output and writes_back(output) else None
    results.check(None if back else output)
    Cutoff(limit)  # refuses too high a limit before any work
    indexer = make.indexer(model, job)
    collection = learning.read_for(data, indexer, trained=bool(model))
    if back:
        _check_write_back(collection, back, indexer.tags)
    if not model:
        learning.say_indexed(indexer.fit(collection))
    if back and precision is None and threshold is None:
        precision = learning.WRITE_BACK_PRECISION
    cutoff = indexer.cutoff(limit, threshold, precision or None)
    rows = np.arange(len(collection)) if everything and model else indexer.waiting(collection)
    tables = list(indexer.stream(collection, rows, cutoff))
    if everything and not model:
        tables += indexer.complete(collection, cutoff)
    table = pl.concat(tables).sort("row", maintain_order=True)
    if back:
        _write_back(collection, table, back, indexer.languages[0])
    else:
        results.emit(table.drop("row"), output)
    summary = sentences(indexer, table, len(collection) if everything else len(rows), precision)
    say(" ".join(summary))
    if report:
        from tagshelf.reports.indexing import write_indexing

        write_indexing(indexer.validation, report, data.paths, indexer.tags, table, summary)
        say(f"Wrote the report to {report}.")


def _check_write_back(collection: "Collection", path: str, tags: bool) -> None:
    from tagshelf.core.errors import InputError
    from tagshelf.formats import check_write_back, writes_bookmarks
    from tagshelf.taxonomy import Vocabulary

    if tags != writes_bookmarks(path) or not (tags or isinstance(collection.scheme, Vocabulary)):
        raise InputError(
            f"{path}: `tagshelf tag` writes into bookmarks, and `tagshelf index` with a vocabulary "
            "as --scheme into MARC. Write a table instead, such as suggestions.csv."
        )
    check_write_back(collection, path)


def _write_back(collection: "Collection", table: "pl.DataFrame", path: str, language: str) -> None:
    from tagshelf.formats import write_back
    from tagshelf.formats.writers.bookmark_tags import write_tags
    from tagshelf.taxonomy import Vocabulary

    table, scheme = table.with_columns(key=collection.keys.gather(table["row"])), collection.scheme
    if "tag" in table:
        placed = write_tags(collection, table, path)
    else:
        assert isinstance(scheme, Vocabulary)
        placed = write_back(collection, table, path, scheme.in_language(language))
    say(f"Wrote {path}, with {counted(placed, 'suggestion')} in place.")
