"""Set up, train and ask Annif through its command line, with Snowball analyzers."""

import argparse
import json
import os
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from measuring import measure, megabytes

from tagshelf.taxonomy import Paths

SNOWBALL = {"de": "german", "en": "english", "fi": "finnish", "fr": "french", "sv": "swedish"}
MLLM_RECORDS = 3_000  # it gains nothing from more
BACKENDS = {
    "svc": "svc",
    "svc-pairs": "svc\nngram=2",
    "svc-common-pairs": "svc\nngram=2\nmin_df=2",
    "tfidf": "tfidf",
    "parabel": "omikuji",
    "bonsai": "omikuji\nngram=2\nmin_df=2\ncluster_balanced=False\ncluster_k=100\nmax_depth=3",
    "mllm": "mllm",
}
ENSEMBLES = {
    "ensemble": {"bonsai": 3, "parabel": 3, "mllm": 1},
    "bonsai-mllm": {"bonsai": 3, "mllm": 1},
    "parabel-mllm": {"parabel": 3, "mllm": 1},
    "svc-bonsai": {"svc-pairs": 1, "bonsai": 1},
}
PROJECTS = [*BACKENDS, *ENSEMBLES]


def add_options(parser, usual):
    def projects(text):
        if unknown := set(text.split(",")) - set(PROJECTS):
            raise argparse.ArgumentTypeError(f"no {min(unknown)}; there are {', '.join(PROJECTS)}")
        return text.split(",")

    parser.add_argument("--annif", type=os.path.abspath, help="the path of an `annif` command")
    said = f"{usual} by default, of {', '.join(PROJECTS)}"
    parser.add_argument("--backends", type=projects, default=usual, help=said)


def uris(cells, scheme=Paths):
    """For categories or tags that have none: those that `tagshelf serve` makes up."""
    return {cell: scheme().uri(scheme().parse(cell)) for cell in sorted(set(cells))}


def write_tsv(table, path):
    table = table.select(pl.all().fill_null("").str.replace_all(r"\s+", " "))
    table.write_csv(path, separator="\t", include_header=False, quote_style="never")
    return path


def write_corpus(documents, path):
    """Of a table with `text`, and a list `uris`."""
    subjects = pl.format("<{}>", pl.col("uris").list.join("> <"))
    return write_tsv(documents.select("text", subjects), path)


def write_vocabulary(uris, path):
    rows = [(f"<{uri}>", label) for label, uri in uris.items()]
    return write_tsv(pl.DataFrame(rows, ["uri", "label"], orient="row"), path)


def parts(project):
    return list(ENSEMBLES.get(project, [project]))


@dataclass
class Annif:
    command: str
    work: Path
    language: str = "en"

    def __call__(self, *arguments):
        return measure([self.command, *arguments], cwd=self.work)

    def set_up(self, vocabulary, projects):
        """Only these projects, since Annif pays at each start for all that are configured."""
        backends = BACKENDS | {
            name: "ensemble\nsources=" + ",".join(f"{part}:{n}" for part, n in weights.items())
            for name, weights in ENSEMBLES.items()
        }
        shared = f"language={self.language}\nanalyzer=snowball({SNOWBALL[self.language]})"
        names = sorted({*projects, *(part for project in projects for part in parts(project))})
        (self.work / "projects.cfg").write_text(
            "".join(f"[{n}]\n{shared}\nvocab=v\nlimit=100\nbackend={backends[n]}\n" for n in names)
        )
        return self("load-vocab", "--force", "-L", self.language, "v", vocabulary)

    def train(self, projects, corpus):
        """Each backend's cost."""
        limit = {"mllm": ["--docs-limit", MLLM_RECORDS]}
        needed = dict.fromkeys(part for project in projects for part in parts(project))
        return {part: self("train", *limit.get(part, []), part, corpus) for part in needed}

    def suggest(self, project, corpus, limit):
        """The cost, and a list of URIs for each document."""
        out = self.work / "suggested.jsonl"
        cost = self("index", "-l", limit, "--no-include-doc", "--force", "-O", out, project, corpus)
        answers = map(json.loads, out.read_text("utf-8").splitlines())
        return cost, [[hit["uri"] for hit in answer["results"]] for answer in answers]

    def megabytes(self, project):
        return sum(megabytes(self.work / "data/projects" / part) for part in parts(project))
