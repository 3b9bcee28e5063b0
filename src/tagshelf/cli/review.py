"""`tagshelf review`."""

import os
import sys
import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagshelf.cli import options, results, serving
from tagshelf.cli.terminal import counted, say

if TYPE_CHECKING:
    from tagshelf.folksonomy.collection import Collection
    from tagshelf.review.store import Store
    from tagshelf.web.server import Server

DECISIONS = "review.db"


def _any_port(ctx: click.Context, _: click.Parameter, output: str | None) -> str | None:
    """An export serves nothing, and must work while the page holds the usual port."""
    if output:
        ctx.default_map = {"port": 0}
    return output


@click.command()
@click.option(
    "--decisions",
    metavar="FILE",
    help=f"Where decisions are kept. The default is a review file among DATA, or {DECISIONS}.",
)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    is_eager=True,
    callback=_any_port,
    help="Open no page, and write the decisions so far: as a table, or into your own bookmarks "
    "(.html) or MARC records (.mrc, .xml).",
)
@click.option("--browser/--no-browser", default=True, help="Open the page, if run in a terminal.")
@options.reads_data()
@options.seed
@serving.listens(8765)
def review(
    data: options.Data,
    server: "Server",
    decisions: str | None,
    output: str | None,
    browser: bool,
    seed: int,
) -> None:
    """Check suggestions on a local page that learns as you go.

    \b
    Examples:
      tagshelf review catalogue.csv
      tagshelf review catalogue.csv -o decided.csv
      tagshelf classify catalogue.csv review.db -o filed.csv
    """
    from tagshelf.formats import writes_back
    from tagshelf.review.store import Store

    data, path = _apart(data, decisions)
    data.protect(path, output)
    results.check(None if output and writes_back(output) else output)
    if output and not path.exists():
        raise click.UsageError(f"There is no {path} to export. Name yours with --decisions.")
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(path))) if path.exists() else None
        scheme = store and store.scheme()
        collection = data.read(scheme=scheme if scheme in ("ddc", "lcc") else None)
        store = store or stack.enter_context(closing(Store(path)))  # once the data proved sound
        if output:
            _export(collection, store, output)
        else:
            _serve(collection, store, server, seed, browser)


def _apart(data: options.Data, decisions: str | None) -> tuple[options.Data, Path]:
    """The data without the review file, whose decisions may yet be undone; and that file."""
    from tagshelf.formats.decisions import is_review_file

    path = Path(decisions or next(filter(is_review_file, data.paths), DECISIONS))
    own = [p for p in data.paths if is_review_file(p) and Path(p).resolve() == path.resolve()]
    if not (rest := tuple(p for p in data.paths if p not in own)):
        raise click.UsageError(f"{path} holds only decisions. Name the catalogue as well.")
    return replace(data, paths=rest), path


def _export(collection: "Collection", store: "Store", output: str) -> None:
    from tagshelf.review.export import export
    from tagshelf.review.ledger import Ledger

    ledger = Ledger(collection, store)
    _say_strays(ledger.strays)
    say(f"Wrote {counted(export(collection, ledger.standing, output), 'decision')} to {output}.")


def _serve(
    collection: "Collection", store: "Store", server: "Server", seed: int, browser: bool
) -> None:
    import webbrowser

    from tagshelf.review.desk import Desk
    from tagshelf.web.review.app import create_app

    def ready() -> None:
        serving.announce(server, "The review page is")()
        if browser and sys.stderr.isatty() and not server.access.token and _has_screen():
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()

    with closing(Desk(collection, store, seed)) as desk:
        known = len(desk.ledger.standing) + desk.ledger.strays
        say(f"Decisions are kept in {store.name}, which has {known:,} so far.")
        _say_strays(desk.ledger.strays)
        sys.setswitchinterval(0.0005)  # a request takes the GIL from the retraining many times
        server.run(create_app(desk), ready)


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool(os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"))


def _say_strays(strays: int) -> None:
    if strays:
        say(f"The file also keeps {counted(strays, 'decision')} on resources that this data lacks.")
