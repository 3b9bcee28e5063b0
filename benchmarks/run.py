"""Time every feature beside its peer, and print the ratios and peak memory.

    python benchmarks/run.py [SECTION...] [--catalogue DIR] [--folksonomy DIR] [--annif PATH]

Both folders hold tags.csv and labels.csv, perhaps gzipped. The catalogue also has texts.csv and a
fold column, and the folksonomy's tags have users. Without them, made-up data stands in.
Each job is a new process, timed from start to end. Peak memory needs Linux, and is never
reported below this script's own, about 60 MB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import synthetic

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"


def tagshelf(*arguments):
    return ["-m", "tagshelf", *arguments]


def api(code, *arguments):
    return ["-c", f"import sys, tagshelf; files = sys.argv[1:]; {code}", *arguments]


def measure(arguments, repeats=1):
    """The median seconds of a Python process, and its peak memory in MB."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with tempfile.TemporaryFile() as said:
            process = subprocess.Popen(
                [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=said
            )
            _, status, usage = os.wait4(process.pid, 0)
            runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
            if status:
                said.seek(0)
                sys.exit(f"{arguments} failed:\n{said.read().decode()}")
    return sorted(runs)[repeats // 2]


def report(job, ours, peer=None, repeats=1):
    seconds, memory = measure(ours, repeats)
    line = f"{job:44} {seconds:7.2f} s {memory:6.0f} MB"
    if peer:
        theirs, their_memory = measure(peer, repeats)
        line += f"   peer {theirs:7.2f} s {their_memory:6.0f} MB   {theirs / seconds:4.1f}x"
    print(line, flush=True)


def find(folder, name):
    return min(folder.glob(f"{name}.csv*"))


def small(options, work):
    books, model, out = EXAMPLES / "books.csv", work / "books.model", work / "out.csv"
    measure(tagshelf("train", books, "-o", model))  # compiles the solver
    for job, arguments in {
        "--help": ["--help"],
        "the demo": ["classify", books, "-o", out, "--report", work / "report.html"],
        "train": ["train", books, "-o", model],
        "classify --model": ["classify", books, "--model", model],
        "evaluate": ["evaluate", books],
        "audit": ["audit", books],
        "stats": ["stats", books],
        "convert": ["convert", books, "-o", out],
        "rank": ["rank", EXAMPLES / "bookmarks.html", "--candidates", EXAMPLES / "feed.xml"],
    }.items():
        report(job, tagshelf(*arguments), repeats=3)


def catalogue(options, work):
    tags, texts = (find(options.catalogue, name) for name in ("tags", "texts"))
    labels = pl.read_csv(find(options.catalogue, "labels"), infer_schema=False)
    known, one, model, out = (work / name for name in ("known.csv", "one.csv", "model", "out.csv"))
    labels.filter(pl.col("fold") != pl.col("fold").min()).drop("fold").write_csv(known)
    pl.read_csv(texts, infer_schema=False).head(1).write_csv(one)
    data = tags, texts, known
    peer = [HERE / "peers" / "text_pipeline.py", *data, out]
    report("classify, beside a scikit-learn pipeline", tagshelf("classify", *data, "-o", out), peer)
    report(
        "API: fit and predict",
        api("c = tagshelf.read(*files); tagshelf.Classifier().fit(c).predict(c)", *data),
    )
    report("train", tagshelf("train", *data, "-o", model))
    report("classify --model, one resource", tagshelf("classify", one, "--model", model), repeats=5)
    report("evaluate", tagshelf("evaluate", *data))
    report("audit", tagshelf("audit", *data, "-o", out))
    report("merges", tagshelf("merges", tags, "-o", out))
    report(
        "study top-k, one run",
        tagshelf("study", "top-k", *data, "--sizes", "500", "--runs", "1", "-o", work / "study"),
    )


def folksonomy(options, work):
    data = tags, _ = [find(options.folksonomy, name) for name in ("tags", "labels")]
    peer, model = [HERE / "peers" / "pandas_tags.py", *data], work / "model"
    count = (
        "from tagshelf.folksonomy.frequencies import frequencies; "
        "c = tagshelf.read(*files); c.counts(c.filed); frequencies(c, 'bookmarks')"
    )
    report("API: read and count, beside pandas", api(count, *data), [*peer, "--count-only"])
    report("train, beside pandas and scikit-learn", tagshelf("train", *data, "-o", model), peer)
    report(
        "classify --model, every resource",
        tagshelf("classify", tags, "--model", model, "-o", work / "out.csv"),
    )
    report("stats", tagshelf("stats", *data))
    report("convert", tagshelf("convert", *data, "-o", work / "out.parquet"))


def script(name, *arguments):
    subprocess.run([sys.executable, HERE / name, *arguments], check=True)


SECTIONS = {
    "small": small,
    "catalogue": catalogue,
    "folksonomy": folksonomy,
    "solver": lambda options, work: script("solver.py", options.catalogue, options.folksonomy),
    "ranking": lambda options, work: script(
        "ranking.py", options.community or synthetic.write(work / "community", 300_000)
    ),
    "readers": lambda options, work: script("readers.py"),
    "http": lambda options, work: script(
        "http_api.py", options.catalogue, *(["--annif", options.annif] if options.annif else [])
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--catalogue", type=Path)
    parser.add_argument("--folksonomy", type=Path)
    parser.add_argument("--community", type=Path, help="a smaller folksonomy, for ranking")
    parser.add_argument("--annif", help="the path of an `annif` command")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"no section {min(unknown)}; there are {', '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        options.catalogue = options.catalogue or synthetic.write(work / "catalogue", 300_000, 1)
        options.folksonomy = options.folksonomy or synthetic.write(work / "folksonomy", 5_000_000)
        for name in options.sections or SECTIONS:
            print(f"\n== {name}", flush=True)
            SECTIONS[name](options, work)


if __name__ == "__main__":
    main()
