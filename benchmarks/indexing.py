"""Train and suggest beside Annif's ensemble of Omikuji Bonsai, Omikuji Parabel and MLLM.

    python benchmarks/indexing.py FOLDER [--language en] [--annif PATH] [--work DIR]
                                         [--share 1] [--requests 500]

FOLDER holds texts.csv (resource, title, perhaps description), train.csv and test.csv (resource,
category), each perhaps gzipped, and Annif's vocabulary.tsv. Both programs get the same corpus in
Annif's TSV, train, score the test documents, and then answer them over HTTP in turns. Annif needs
its omikuji extra and NLTK's punkt_tab. `--share 0.1` shows how the cost grows.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import polars as pl
from http_api import one_by_one
from servers import running

MLLM_RECORDS = 3_000  # it gains nothing from more
SNOWBALL = {"de": "german", "en": "english", "fi": "finnish", "fr": "french", "sv": "swedish"}
BACKENDS = {
    "bonsai": "omikuji\nngram=2\nmin_df=2\ncluster_balanced=False\ncluster_k=100\nmax_depth=3",
    "parabel": "omikuji",
    "mllm": "mllm",
    "bench": "ensemble\nsources=bonsai:3,parabel:3,mllm:1",
}


def corpus(folder: Path, part: str) -> pl.DataFrame:
    def table(name: str) -> pl.DataFrame:
        return pl.read_csv(min(folder.glob(f"{name}.csv*")), infer_schema=False, glob=False)

    texts = table("texts")
    text = pl.concat_str(texts.columns[1:], separator=" ", ignore_nulls=True)
    documents = table(part).group_by("resource").agg("category").join(texts, "resource")
    documents = documents.sort("resource").sample(fraction=1, shuffle=True, seed=0)
    return documents.select(
        text=text.str.replace_all(r"\s+", " "),
        subjects=pl.format("<{}>", pl.col("category").list.join("> <")),
        uri=pl.col("category").list.first(),
    )


def measure(name: str, steps: list[list[str]], work: Path, model: Path, scored: str) -> float:
    """Run the steps, of which the last leaves its scores in `scored`. Gives CPU seconds."""
    cpu, memory, start = 0.0, 0, time.perf_counter()
    for step in steps:
        with (work / "output.txt").open("w") as out, (work / "errors.txt").open("w") as errors:
            process = subprocess.Popen(step, cwd=work, stdout=out, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(step)} failed:\n{(work / 'errors.txt').read_text()[-2000:]}")
        cpu, memory = cpu + usage.ru_utime + usage.ru_stime, max(memory, usage.ru_maxrss)
    scores = json.loads((work / scored).read_text())
    size = sum(path.stat().st_size for path in [model, *model.rglob("*")] if path.is_file())
    print(
        f"{name:10}F1@5 {scores.get('measures', scores)['F1@5']:.3f}, {cpu:.0f} CPU s, "
        f"{time.perf_counter() - start:.0f} s, {memory / 1e3:,.0f} MB of memory, "
        f"a model of {size / 1e6:.0f} MB",
        flush=True,
    )
    return cpu


def ours(vocabulary: str, language: str, work: Path) -> tuple[float, list[str]]:
    tagshelf = [sys.executable, "-m", "tagshelf"]
    train = ["train", "train.tsv", "--job", "index", "--scheme", vocabulary, "--language", language]
    steps = [
        [*tagshelf, *train, "-o", "bench.model"],
        [*tagshelf, "evaluate", "test.tsv", "--model", "bench.model", "--json"],
    ]
    cpu = measure("tagshelf", steps, work, work / "bench.model", "output.txt")
    return cpu, [*tagshelf, "serve", "bench.model"]


def theirs(annif: str, vocabulary: str, language: str, work: Path) -> tuple[float, list[str]]:
    shared = f"language={language}\nanalyzer=snowball({SNOWBALL[language]})\nvocab=bench\nlimit=100"
    projects = (f"[{name}]\n{shared}\nbackend={own}\n" for name, own in BACKENDS.items())
    (work / "projects.cfg").write_text("\n".join(projects))
    steps = [
        [annif, "load-vocab", "--force", "-L", language, "bench", vocabulary],
        [annif, "train", "bonsai", "train.tsv"],
        [annif, "train", "parabel", "train.tsv"],
        [annif, "train", "--docs-limit", str(MLLM_RECORDS), "mllm", "train.tsv"],
        [annif, "eval", "--metric", "F1@5", "--metrics-file", "annif.json", "bench", "test.tsv"],
    ]
    return measure("Annif", steps, work, work / "data/projects", "annif.json"), [annif, "run"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--language", choices=SNOWBALL, default="en")
    parser.add_argument("--annif", type=os.path.abspath, help="the path of an `annif` command")
    parser.add_argument("--work", type=Path, help="keep the corpora and models here")
    parser.add_argument("--share", type=float, default=1, help="of the training documents to use")
    parser.add_argument("--requests", type=int, default=500, help="over HTTP; 0 skips that")
    options = parser.parse_args()

    train, test = (corpus(options.folder, part) for part in ("train", "test"))
    train = train.head(round(options.share * train.height))
    setting = str(options.folder.resolve() / "vocabulary.tsv"), options.language
    print(f"{train.height:,} documents to learn from, and {test.height:,} to score.")
    with ExitStack() as stack:
        work = (options.work or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        work.mkdir(exist_ok=True)
        for name, table in ("train.tsv", train), ("test.tsv", test):
            lines = table.drop("uri")
            lines.write_csv(work / name, separator="\t", include_header=False, quote_style="never")
        runs = {"tagshelf": ours(*setting, work)}
        if options.annif:
            runs["Annif"] = theirs(options.annif, *setting, work)
            print(f"Annif took {runs['Annif'][0] / runs['tagshelf'][0]:.1f} times the CPU time.")
        if options.requests:
            servers = {
                n: stack.enter_context(running(serve, work)) for n, (_, serve) in runs.items()
            }
            asyncio.run(one_by_one(servers, test.head(options.requests)))


if __name__ == "__main__":
    main()
