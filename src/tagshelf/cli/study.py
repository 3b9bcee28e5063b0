"""`tagshelf study`."""

import os
from pathlib import Path

import click

from tagshelf.cli import options
from tagshelf.cli.learning import cost
from tagshelf.cli.preparation import Prepare, prepares
from tagshelf.cli.terminal import counted, say
from tagshelf.core.errors import InputError
from tagshelf.studies import STUDIES

_NAMES = "\n".join(f"  {name:<16} {about}" for name, (_, about) in STUDIES.items())
_HELP = f"""Rerun one of the papers' experiments on your data.

\b
NAME says what is compared:
{_NAMES}

\b
Example:
  tagshelf study weighting catalogue.csv -o weighting --sizes 100,200 --runs 3
"""


def _sizes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[int]:
    words = " ".join(given).replace(",", " ").split()
    if wrong := [word for word in words if not word.isdecimal() or word.startswith("0")]:
        raise click.BadParameter(f"{wrong[0]!r} is not a size. Write them as in 50,100,2000.")
    return list(map(int, words))


@click.command(help=_HELP)
@click.argument("name", type=click.Choice(list(STUDIES)), metavar="NAME")
@click.option(
    "--output",
    "-o",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write results.csv, the plots and report.html here.",
)
@click.option(
    "--sizes",
    multiple=True,
    callback=_sizes,
    metavar="N,N...",
    help="Sizes of the training sets. Chosen to suit the data if not given.",
)
@click.option(
    "--runs",
    type=click.IntRange(1),
    metavar="N",
    help="Random draws at each size, as in the paper if not given.",
)
@cost
@options.seed
@prepares
@options.reads_data()
def study(
    name: str,
    data: options.Data,
    prepare: Prepare,
    folder: Path,
    sizes: list[int],
    runs: int | None,
    seed: int,
    C: float | None,
) -> None:
    from tagshelf import studies
    from tagshelf.reports.study import REPORT, RESULTS, write_study

    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is not a folder that you can write in. Choose another -o.")
    if nearest == folder:
        data.protect(folder / RESULTS, folder / REPORT)
    outcome = studies.study(name, prepare(data.read()), sizes=sizes, runs=runs, seed=seed, C=C)
    files = write_study(outcome, folder, data.paths)
    for note in outcome.notes:
        say(note)
    say(f"Wrote {counted(len(files), 'file')} to {folder}. Start with {folder / REPORT}.")
