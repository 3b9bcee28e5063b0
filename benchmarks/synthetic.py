"""Write a made-up folksonomy for timing. Accuracy on it means nothing.

    python benchmarks/synthetic.py FOLDER [--assignments 5000000] [--filed 0.01] [--seed 0]

Resources and tags are points on a circle of 96 subjects, and a tag is given to resources near it.
Writes tags.csv (user, resource, tag), texts.csv (titles of the filed) and labels.csv (with folds).
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

SUBJECTS, CHUNK = 96, 2_000_000
SYLLABLES = pl.Series([c + v for c in "bdfgklmnprstvz" for v in "aeiou"])


def skewed(random, top, size):
    """Numbers below `top`, the small ones far likelier."""
    return (top * random.random(size) ** 3).astype(np.int64)


def words(random, subjects):
    near = (subjects + random.laplace(0, 2, len(subjects)).round().astype(int)) % SUBJECTS
    number = (
        np.minimum(random.pareto(0.5, len(subjects)), 200_000).astype(np.int64) * SUBJECTS + near
    )
    base = len(SYLLABLES)
    return sum(
        (SYLLABLES.gather(number // base**place % base) for place in range(1, 4)),
        SYLLABLES.gather(number % base),
    )


def write(folder, assignments, filed=0.01, seed=0):
    random = np.random.default_rng(seed)
    subject = skewed(random, SUBJECTS, assignments // 15)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "tags.csv").open("wb") as file:
        for start in range(0, assignments, CHUNK):
            bookmarks = min(CHUNK, assignments - start) // 3
            resource = skewed(random, len(subject), bookmarks).repeat(3)
            user = skewed(random, assignments // 400, bookmarks).repeat(3)
            rows = {"user": user, "resource": resource, "tag": words(random, subject[resource])}
            pl.DataFrame(rows).write_csv(file, include_header=not start)
    known = pl.DataFrame({"subject": subject[: int(len(subject) * filed)]}).with_row_index(
        "resource"
    )
    titles = [pl.lit(words(random, known["subject"].to_numpy())) for _ in range(5)]
    known.select("resource", title=pl.concat_str(titles, separator=" ")).write_csv(
        folder / "texts.csv"
    )
    category = pl.format("{}/{}", pl.col("subject") // 8, "subject")
    known.select("resource", category=category, fold=pl.col("resource") % 5).write_csv(
        folder / "labels.csv"
    )
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--assignments", type=int, default=5_000_000)
    parser.add_argument("--filed", type=float, default=0.01)
    parser.add_argument("--seed", type=int, default=0)
    write(**vars(parser.parse_args()))
