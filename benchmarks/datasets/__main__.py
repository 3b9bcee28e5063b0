"""Build the benchmarks' data sets from their public sources.

    python benchmarks/datasets SET... -o FOLDER [--from DIR]

A SET may also be `subjects`, `readers`, `catalogues` or `all`. Downloads are kept in
FOLDER/sources, and `--from` takes such a folder in place of downloading.
"""

import argparse
import sqlite3
import sys
import tarfile
import zipfile
from functools import partial
from pathlib import Path

import polars as pl

# Run as a folder, this has itself on the path, and not the folder that holds the package.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from datasets.catalogues import CATALOGUES, catalogue
from datasets.sets import LACKING, SETS, write
from datasets.source import Files, Unavailable

NAMES = [*SETS, *(f"catalogues/{name}" for name in CATALOGUES)]
MISREAD = (
    *(EOFError, KeyError, OSError, SyntaxError, ValueError),
    *(pl.exceptions.PolarsError, sqlite3.Error, tarfile.TarError, zipfile.BadZipFile),
)


def meant(word):
    return [name for name in NAMES if word in (name, name.split("/")[0], "all")]


def drawn_from(name):
    return CATALOGUES[name.removeprefix("catalogues/")][0]


def build(name, options):
    """Says what it does, and returns whether the set was built."""
    source, builder = SETS.get(name) or SETS[drawn_from(name)]
    print(f"{name}\n  Credit: {source.credit}\n  Terms: {source.terms or 'unstated'}", flush=True)
    if name in SETS:
        files = Files(source, options.local or options.output / "sources", not options.local)
        tables, folder = partial(builder, files), options.output / name
    else:
        group, own = name.split("/")
        tables, folder = partial(catalogue, options.output, own), options.output / group
    try:
        write(tables(), folder)
    except Unavailable as reason:
        print(f"  Not built: {reason}")
    except MISREAD as error:
        print(f"  Not built: the files of {source.name} are not as expected ({error!r:.300}).")
    else:
        return True
    finally:
        if name in LACKING:
            print(f"  {LACKING[name]}")
    return False


def main():
    parser = argparse.ArgumentParser("datasets", description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", metavar="SET", help=", ".join([*NAMES, "all"]))
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--from", dest="local", type=Path, metavar="DIR", help="the source files")
    options = parser.parse_args()
    if unknown := [word for word in options.sets if not meant(word)]:
        parser.error(f"no set {unknown[0]}; there are {', '.join(NAMES)}")
    asked = {name for word in options.sets for name in meant(word)}
    needed = {drawn_from(name) for name in asked - SETS.keys()}
    asked |= {name for name in needed if not (options.output / name).exists()}
    if failed := [name for name in NAMES if name in asked and not build(name, options)]:
        sys.exit(f"Not built: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
