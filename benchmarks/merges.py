"""Recall and precision of `tagshelf merges`, by your own list of the tags that mean the same.

    python benchmarks/merges.py TAGS GROUPS [--top 300]

TAGS has `resource` and `tag`. GROUPS has a group on each line, with tabs between its tags. It must
cover the `--top` tags that most resources have, which `--list` prints; rarer tags are not scored.
A group of n tags counts as n - 1 merges, so it does not matter which tag the others go into.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from folders import load
from measuring import measure, tagshelf


def commonest(path, top):
    tags = load(path).group_by(pl.col("tag").str.to_lowercase()).agg(pl.col("resource").n_unique())
    return tags.sort("resource", "tag", descending=[True, False])["tag"].head(top).to_list()


def merges(tags, *groupings):
    """How many merges it takes to join the tags that all these groupings put together."""
    return len(tags) - len({tuple(into.get(tag, tag) for into in groupings) for tag in tags})


def proposed(path, *options):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "merges.csv")
        measure(tagshelf("merges", path, "-o", out, *options))
        return dict(load(out).select(pl.col("tag", "into").str.to_lowercase()).rows())


def share(part, whole):
    return f"{part / whole:.0%} ({part} of {whole})" if whole else "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tags", type=Path)
    parser.add_argument("groups", type=Path, nargs="?")
    parser.add_argument("--top", type=int, default=300)
    parser.add_argument("--list", action="store_true", help="print the tags to group")
    options = parser.parse_args()
    tags = commonest(options.tags, options.top)
    if options.list:
        print(*tags, sep="\n")
        return
    if not options.groups:
        parser.error("give GROUPS, or --list")
    groups = [line.split("\t") for line in options.groups.read_text("utf-8").lower().splitlines()]
    listed = {tag: group[0] for group in groups for tag in group}
    for name, given in ("default", []), ("--encoder none", ["--encoder", "none"]):
        found = proposed(options.tags, *given)
        agreed = merges(tags, listed, found)
        recall, precision = (share(agreed, merges(tags, own)) for own in (listed, found))
        print(f"{name}: recall {recall}, precision {precision}")


if __name__ == "__main__":
    main()
