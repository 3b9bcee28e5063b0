"""Progress and summaries, on standard error."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from tagshelf.core import progress

if TYPE_CHECKING:
    from tagshelf.folksonomy.collection import Collection, Source

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text without the characters that would command a terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def say(message: str) -> None:
    """One line of the summary, unless `--quiet`."""
    if not click.get_current_context().meta.get("quiet"):
        click.echo(printable(message), err=True)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def say_sources(sources: Iterable["Source"]) -> None:
    for source in sources:
        skipped = "".join(f"; skipped {n:,}: {why}" for why, n in sorted(source.skipped.items()))
        say(f"Read {source.name} ({source.format}): {counted(source.records, 'record')}{skipped}.")


def say_read(collection: "Collection") -> None:
    say_sources(collection.sources)
    sizes = [f"{counted(len(collection), 'resource')} ({len(collection.filed):,} filed)"]
    sizes += [counted(len(collection.tags), "tag")]
    sizes += [counted(len(collection.users), "user")] if len(collection.users) > 1 else []
    say(f"In all: {', '.join(sizes)}.")
    for remark in collection.remarks:
        say(remark)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show long work as bars, if a person is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)

    @contextmanager
    def bar(name: str, total: float | None) -> Iterator[progress.Advance]:
        task = bars.add_task(escape(printable(name)), total=total)
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    with progress.shown_on(bar):
        yield
