"""The `tagshelf` command: arguments in, results out. Commands import their work when they run."""

import errno
import signal
import sys
from typing import Any, NoReturn

import click

from tagshelf import __version__
from tagshelf.cli.classify import classify, train
from tagshelf.cli.convert import convert
from tagshelf.cli.evaluate import audit, evaluate
from tagshelf.cli.fetch import fetch
from tagshelf.cli.index import index, tag
from tagshelf.cli.merges import merges
from tagshelf.cli.outline import outline
from tagshelf.cli.process import tune_process
from tagshelf.cli.rank import rank
from tagshelf.cli.read import read
from tagshelf.cli.review import review
from tagshelf.cli.serve import serve
from tagshelf.cli.stats import stats
from tagshelf.cli.study import study
from tagshelf.core.errors import InputError
from tagshelf.download.redaction import shown

COMMANDS: list[click.Command] = [
    classify,
    outline,
    index,
    tag,
    train,
    evaluate,
    audit,
    review,
    rank,
    read,
    fetch,
    serve,
    stats,
    merges,
    convert,
    study,
]


class _Commands(click.Group):
    """Turns every failure that is not a bug into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["addresses"] = [argument for argument in args if "://" in argument]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            _fail(str(error))
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when a pipe's reader has had enough
                raise
            place = f"{error.filename}: " if error.filename else ""
            _fail(f"{place}{error.strerror or error}.")
        except KeyboardInterrupt:
            _fail("Interrupted. No file was left half-written.", 130)


def _fail(message: str, status: int = 2) -> NoReturn:
    from tagshelf.cli.terminal import printable

    for address in click.get_current_context().meta["addresses"]:  # given in place of a file
        message = message.replace(address, shown(address))
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(status)


@click.group(
    cls=_Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="tagshelf")
def tagshelf() -> None:
    """File tagged resources under a taxonomy, and filter new ones by your interests.

    \b
    Example:
      tagshelf classify catalogue.csv -o filed.csv
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    tune_process()
    tagshelf()
