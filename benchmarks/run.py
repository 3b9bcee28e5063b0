"""Time every feature beside its peer: wall time, CPU time and peak memory.

    python benchmarks/run.py [SECTION...] [--catalogue DIR]... [--folksonomy DIR] [--annif PATH]

A catalogue holds tags.csv, labels.csv with a fold column, and perhaps texts.csv. A folksonomy's
tags have users. Without them, made-up data stands in, and `--scale 0.1` makes less of it.
Each job is a new process, timed from start to end. A ratio above 1 means that tagshelf is faster.
"""

import argparse
import os
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

import exports
import pages
import polars as pl
import synthetic
from folders import evidence, find, label_files, load
from measuring import api, measure, megabytes, python, report, show, tagshelf

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
PLAIN = "--encoder", "none"


class Inputs:
    """What was given, and made-up data for the rest, written when a section first needs it."""

    def __init__(self, options, work):
        self.options, self.work = options, work
        self.out, self.model = work / "out.csv", work / "out.model"
        self.annif = ["--annif", options.annif] if options.annif else []

    def sizes(self, *sizes):
        return sorted({max(round(size * self.options.scale), 100) for size in sizes})

    def synthetic(self, name, assignments, filed=0.01):
        size = max(round(assignments * self.options.scale), 30_000)
        return synthetic.write(self.work / name, size, filed)

    @cached_property
    def made_up(self):
        return self.synthetic("made-up", 300_000, filed=1)

    @cached_property
    def folksonomy(self):
        folder = self.options.folksonomy or self.synthetic("folksonomy", 5_000_000)
        return find(folder, "tags"), find(folder, "labels")

    @property
    def catalogues(self):
        return self.options.catalogue or [self.made_up]

    def tasks(self, folders):
        """Yields each task's name and its files, less the labels of the first fold."""
        for folder in folders:
            for name, path in label_files(folder).items():
                labels, known = load(path), self.work / f"known-{name}.csv"
                labels.filter(pl.col("fold") != pl.col("fold").min()).drop("fold").write_csv(known)
                yield name, [*evidence(folder), known]

    def compare(self, job, ours, peer=None):
        return report(job, ours, peer, self.options.repeats)

    def beside_pipeline(self, name, data):
        """`classify` with no encoder beside scikit-learn, and what the default encoder adds."""
        ours = tagshelf("classify", *data, "-o", self.out)
        peer = python(HERE / "peers/text_pipeline.py", *data, self.out)
        plain = self.compare(f"{name}: classify --encoder none", [*ours, *PLAIN], peer)
        usual = measure(ours)
        show(f"{name}: classify", usual, f"the encoder adds {usual.cpu - plain.cpu:.1f} CPU s")

    def beside_pandas(self):
        ours = tagshelf("train", *self.folksonomy, "-o", self.model, *PLAIN)
        peer = python(HERE / "peers/pandas_tags.py", *self.folksonomy)
        self.compare("folksonomy: train --encoder none", ours, peer)


def script(name, *arguments):
    subprocess.run(python(HERE / name, *arguments), check=True)


def small(given):
    books, links = EXAMPLES / "books.csv", EXAMPLES / "bookmarks.html"
    model, out, page = given.model, given.out, given.work / "out.html"
    for job, arguments in {
        "--help": ["--help"],
        "the demo": ["classify", books, "-o", out, "--report", page],
        "train": ["train", books, "-o", model],
        "classify --model": ["classify", books, "--model", model],
        "classify, back into bookmarks": ["classify", links, "-o", page],
        "evaluate": ["evaluate", books],
        "audit": ["audit", books],
        "outline": ["outline", books],
        "index": ["index", books],
        "tag": ["tag", books, "--all"],
        "merges": ["merges", books, "-o", out],
        "stats": ["stats", books],
        "convert": ["convert", books, "-o", out],
        "rank": ["rank", links, "--candidates", EXAMPLES / "feed.xml"],
    }.items():
        report(job, tagshelf(*arguments), repeats=3)


def mid_sized(given):
    for name, data in given.tasks([given.made_up, *given.options.catalogue]):
        given.beside_pipeline(name, data)
    given.beside_pandas()
    given.compare("folksonomy: train", tagshelf("train", *given.folksonomy, "-o", given.model))


def classes(given):
    for count in given.sizes(2_000, 10_000):
        path = exports.many_classes(given.work / "classes.csv", count)
        job, ours = f"{count:,} classes of three", tagshelf("classify", path, "-o", given.out)
        given.compare(f"{job}: classify --encoder none", [*ours, *PLAIN])
        given.compare(f"{job}: classify", ours)
    for name, data in given.tasks(given.options.catalogue):
        given.beside_pipeline(name, data)


def models(given):
    one = exports.saved(exports.pile(1), given.work / "one.csv")
    for name, data in given.tasks(given.catalogues):
        cost = measure(tagshelf("train", *data, "-o", given.model))
        show(f"{name}: train", cost, f"a model of {megabytes(given.model):.1f} MB")
        answer = tagshelf("classify", one, "--model", given.model)
        report(f"{name}: classify --model, one resource", answer, repeats=5)


def evaluate(given):
    for name, data in given.tasks(given.catalogues):
        given.compare(f"{name}: evaluate", tagshelf("evaluate", *data))
        given.compare(f"{name}: audit", tagshelf("audit", *data, "-o", given.out))


def catalogue(given):
    fit = "c = tagshelf.read(*files); tagshelf.Classifier().fit(c).predict(c)"
    study = "--sizes", "500", "--runs", "1", "-o", given.work / "study"
    for name, data in given.tasks(given.catalogues):
        given.beside_pipeline(name, data)
        given.compare(f"{name}: Classifier.fit and predict", api(fit, *data))
        given.compare(f"{name}: merges", tagshelf("merges", data[0], "-o", given.out))
        given.compare(f"{name}: study top-k, one run", tagshelf("study", "top-k", *data, *study))


def folksonomy(given):
    data = tags, _ = given.folksonomy
    count = (
        "from tagshelf.folksonomy.frequencies import frequencies; "
        "c = tagshelf.read(*files); c.counts(c.filed); frequencies(c, 'bookmarks')"
    )
    peer = python(HERE / "peers/pandas_tags.py", *data, "--count-only")
    given.compare("read and count, beside pandas", api(count, *data), peer)
    given.beside_pandas()
    for job, arguments in {
        "classify --model, all": ["classify", tags, "--model", given.model, "-o", given.out],
        "stats": ["stats", *data],
        "merges": ["merges", tags, "-o", given.out],
        "convert": ["convert", *data, "-o", given.work / "out.parquet"],
    }.items():
        given.compare(job, tagshelf(*arguments))


def unfiled(given):
    for size in given.sizes(500, 10_000):
        pile = exports.saved(exports.pile(size), given.work / "pile.csv")
        ours = tagshelf("classify", pile, "--scheme", "ddc", "-o", given.out)
        outline = tagshelf("outline", pile, "-o", given.work / "folders.txt")
        peer = python(HERE / "peers/k_means.py", pile, given.out)
        given.compare(f"{size:,} unfiled: classify --encoder none", [*ours, *PLAIN])
        given.compare(f"{size:,} unfiled: classify", ours)
        given.compare(f"{size:,} unfiled: outline --encoder none", [*outline, *PLAIN], peer)
        given.compare(f"{size:,} unfiled: outline", outline)
        given.compare(f"{size:,} unfiled: tagshelf.outline", api("tagshelf.outline(*files)", pile))


def subjects(given):
    fit = "c = tagshelf.read(*files); tagshelf.Indexer(tags=True).fit(c).predict(c)"
    for size in given.sizes(1_000, 20_000):
        folder = exports.subjects_folder(given.work / f"subjects-{size}", size)
        data = folder / "texts.csv", folder / "train.csv", "--scheme", folder / "vocabulary.tsv"
        links = exports.bookmarks(given.work / "links.html", size)
        given.compare(f"{size:,} records: index", tagshelf("index", *data, "-o", given.out))
        given.compare(f"{size:,} links: tag", tagshelf("tag", links, "-o", given.out))
        given.compare(f"{size:,} links: Indexer.fit and predict", api(fit, links))
        if given.annif:
            script(
                "indexing.py", folder, *given.annif, "--backends", "ensemble", "--requests", "500"
            )


def reader(given):
    fit = "tagshelf.InterestFilter().fit(files[0]).rank(files[1])"
    profile = given.work / "me.profile"
    for size in given.sizes(500, 10_000):
        links = exports.bookmarks(given.work / "links.html", size)
        feed = exports.feed(given.work / "feed.xml", size // 5)
        job, new = f"{size:,} links, {size // 5:,} new", ("--candidates", feed)
        given.compare(f"{job}: rank --encoder none", tagshelf("rank", links, *new, *PLAIN))
        given.compare(f"{job}: rank --save", tagshelf("rank", links, *new, "--save", profile))
        given.compare(f"{job}: rank --model", tagshelf("rank", "--model", profile, *new))
        given.compare(f"{job}: InterestFilter", api(fit, links, feed))
        pages.read(f"{job}: read", ["--model", profile, *new], decisions=10)


def review(given):
    pages.review("the examples: review", [EXAMPLES / "books.csv"], decisions=20)
    for name, data in given.tasks(given.catalogues):
        pages.review(f"{name}: review", data, decisions=20)


def serve(given):
    tags, profile = given.work / "tags.model", given.work / "me.profile"
    titles = exports.pile(pages.REQUESTS, seed=2)["title"].to_list()
    for size in given.sizes(500, 10_000):
        links = exports.bookmarks(given.work / "links.html", size)
        measure(
            tagshelf("train", links, "-o", given.model),
            tagshelf("train", links, "--job", "tag", "-o", tags),
            tagshelf("rank", links, "--save", profile),
        )
        pages.serve(f"{size:,} links: serve", given.model, tags, profile, titles)


def fetch(given):
    with exports.site() as address:
        for size in given.sizes(100, 2_000):
            table = pl.DataFrame({"url": [f"{address}/{number}" for number in range(size)]})
            links = exports.saved(table.with_columns(title="url"), given.work / "links.csv")
            options = "-o", given.work / f"pages-{size}.jsonl", "--delay", "0", "--allow-private"
            report(f"{size:,} pages: fetch", tagshelf("fetch", links, *options))
            report(f"{size:,} pages: fetch, resumed", tagshelf("fetch", links, *options))


def writing(given):
    for size in given.sizes(1_000, 50_000):
        links = exports.bookmarks(given.work / "links.html", size)
        records = exports.marc(given.work / "records.mrc", size)
        for suffix in "csv", "jsonl", "parquet", "xlsx", "html":
            convert = tagshelf("convert", links, "-o", given.work / f"out.{suffix}")
            given.compare(f"{size:,} links: convert to .{suffix}", convert)
        # A table first: the others' cost beyond it is that of writing back.
        for path, suffixes in (links, ["csv", "html"]), (records, ["csv", "mrc", "xml"]):
            measure(tagshelf("train", path, "-o", given.model, *PLAIN))
            for suffix in suffixes:
                options = "--model", given.model, "-o", given.work / f"out.{suffix}"
                job = f"{size:,} {path.stem}: classify --model to .{suffix}"
                given.compare(job, tagshelf("classify", path, *options))


def solver(given):
    single = [folder for folder in given.catalogues if find(folder, "labels")]
    script("solver.py", *single, given.folksonomy[0].parent)


def ranking(given):
    sizes = [] if given.options.community else [300_000, 1_200_000]  # to show how the time grows
    made_up = [given.synthetic(f"community-{size}", size) for size in sizes]
    script("ranking.py", *([*made_up, "--sample", "100"] if sizes else [given.options.community]))


def readers(given):
    small, large = (given.sizes(size)[0] for size in (10_000, 100_000))
    script("readers.py", "--sizes", str(small), str(large))


def http(given):
    script("http_api.py", given.catalogues[0], *given.annif)


SECTIONS = {
    section.__name__.replace("_", "-"): section
    for section in (
        *(small, mid_sized, classes, models, evaluate, catalogue, folksonomy, unfiled, subjects),
        *(reader, review, serve, fetch, writing, solver, ranking, readers, http),
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--catalogue", type=Path, action="append", default=[], help="repeats")
    parser.add_argument("--folksonomy", type=Path)
    parser.add_argument("--community", type=Path, help="a smaller folksonomy, for ranking")
    parser.add_argument("--annif", type=os.path.abspath, help="the path of an `annif` command")
    parser.add_argument("--scale", type=float, default=1, help="of the made-up data")
    parser.add_argument("--repeats", type=int, default=1, help="runs to take the median of")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"no section {min(unknown)}; there are {', '.join(SECTIONS)}")
    if empty := [folder for folder in options.catalogue if not label_files(folder)]:
        parser.error(f"{empty[0]} has no labels.csv")
    with tempfile.TemporaryDirectory() as folder:
        given = Inputs(options, Path(folder))
        # The first training compiles the solver and downloads the encoder.
        measure(tagshelf("train", EXAMPLES / "books.csv", "-o", given.model))
        for name in options.sections or SECTIONS:
            print(f"\n== {name}", flush=True)
            SECTIONS[name](given)


if __name__ == "__main__":
    main()
