"""Filing accuracy with nothing filed, or little.

    python benchmarks/few_labels.py CATALOGUE... [--filed 0 50 200 1000] [--draws 3] [--only title]

A catalogue is one table with `resource`, `category`, and tags or texts. All but so many categories
are blanked at random, and the rest of the table is the test. The file's name chooses the scheme.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import scores
from filing import classify
from folders import load

# Any other catalogue's categories are given as a list of names.
SCHEMES = {
    "tib-ddc": [("ddc", 2), ("ddc", 3)],
    "books-ddc": [("ddc", 2)],
    "gutenberg": [("lcc", 2)],
    "sounds": [("paths", None)],  # codes, which say nothing
}


def tasks(path, work):
    """Yields a name, the scheme, the options, and how a category is written in an answer."""
    name, cell = path.name.split(".")[0], pl.col("category")
    if name not in SCHEMES:
        names = work / "names.txt"
        names.write_text("\n".join(load(path)["category"].unique().sort()) + "\n", "utf-8")
        yield name, names, [], cell
    for scheme, depth in SCHEMES.get(name, []):
        written = cell.str.head(depth).str.pad_end(3, "x") if scheme == "ddc" else cell
        options = ["--depth", depth] if depth else []
        yield f"{name}, depth {depth}" if depth else name, scheme, options, written


def draw(table, filed, seed, written, options):
    known = pl.row_index().is_in(np.random.default_rng(seed).permutation(table.height)[:filed])
    given = table.with_columns(category=pl.when(known).then("category"))
    return classify([given], table.filter(~known).with_columns(written), *options)[1]


def runs(path, arguments, work):
    """Yields a task's name, how many were filed, and the answers of all draws."""
    table = load(path)
    if arguments.only:
        table = table.select("resource", "category", *arguments.only)
    for name, scheme, options, written in tasks(path, work):
        given = "--scheme", scheme, *options
        for filed in arguments.filed:
            if filed < table.height and (filed or scheme != "paths"):
                seeds = range(arguments.draws if filed else 1)
                yield name, filed, pl.concat(draw(table, filed, s, written, given) for s in seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("catalogues", nargs="+", type=Path)
    parser.add_argument("--filed", nargs="+", type=int, default=[0, 50, 200, 1000])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--only", nargs="+", metavar="COLUMN", help="hide the other evidence")
    arguments, errors = parser.parse_args(), defaultdict(list)
    with tempfile.TemporaryDirectory() as work:
        for path in arguments.catalogues:
            for name, filed, rows in runs(path, arguments, Path(work)):
                errors[filed].append(error := scores.calibration_error(rows))
                figures = f"accuracy {scores.accuracy(rows):.3f}, calibration error {error:.3f}"
                print(f"{name:20} {filed:5} filed: {figures}", flush=True)
    for filed, own in sorted(errors.items()):
        print(f"Mean calibration error with {filed} filed: {np.mean(own):.2f}")


if __name__ == "__main__":
    main()
