"""What `classify --precision 0.9` files when the pile needs categories that are not in use.

    python benchmarks/missing_categories.py CATALOGUE...

A catalogue is one table with `resource`, `category`, and tags or texts. Its last third is the pile.
Of the rest, only the resources of some categories are given.
"""

import argparse
from pathlib import Path

import polars as pl
import scores
from filing import classify
from folders import load


def cases(table):
    """Yields a name, the filed resources and the pile."""
    border = 2 * table.height // 3
    filed, pile = table[:border], table[border:]
    largest = (
        table.group_by("category").len().sort(-pl.col("len").cast(int), "category")["category"]
    )
    half, three = (pl.col("category").is_in(part.implode()) for part in (largest[::2], largest[:3]))
    yield "all in use", filed, pile
    yield "every other one in use", filed.filter(half), pile
    yield "the largest three in use", filed.filter(three), pile
    yield "the pile belongs elsewhere", filed.filter(half), pile.filter(~half)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("catalogues", nargs="+", type=Path)
    for path in parser.parse_args().catalogues:
        for name, filed, pile in cases(load(path)):
            _, rows = classify([filed, pile.drop("category")], pile, "--precision", "0.9")
            print(f"{path.name.split('.')[0]:12} {name:28} {scores.kept(rows)}", flush=True)


if __name__ == "__main__":
    main()
