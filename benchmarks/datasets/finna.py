import gzip

import polars as pl
import pyoxigraph

from . import layouts
from .source import Source, github

SOURCE = Source(
    "finna",
    "Finna's records, through NatLibFi/Annif-corpora. Subjects by Finnish libraries' cataloguers; "
    "YSO by the National Library of Finland, SeCo and the Finnish Terminology Centre.",
    "CC0; YSO is CC BY 4.0",
)
REPOSITORY = "NatLibFi/Annif-corpora"
CORPUS = github(
    REPOSITORY, "053d7f155ab40f0a140bf50503bc4c1a8fc4b4bc", "training/yso-finna-{}.tsv.gz"
)
YSO = github(REPOSITORY, "ce2469d59663032ca8ebbc4070bb0f8aab2fe8ce", "vocab/yso-skos.ttl")
PREFERRED = "http://www.w3.org/2004/02/skos/core#prefLabel"


def labels(path, language):
    for triple in pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.TURTLE, lenient=True):
        if triple.predicate.value == PREFERRED and triple.object.language == language:
            yield triple.subject.value, triple.object.value


def subjects(files, language, part, size):
    """One part of the corpus is enough for the sample."""
    vocabulary = pl.DataFrame(labels(files.get(YSO), language), ["uri", "label"], orient="row")
    known, rows = set(vocabulary["uri"]), {}
    with gzip.open(files.get(CORPUS.format(f"{language}-{part}")), "rt", encoding="utf-8") as file:
        for number, line in enumerate(file):
            title, _, cell = line.partition("\t")
            if uris := [uri for word in cell.split() if (uri := word.strip("<>")) in known]:
                # A title stays once, or its copy would give the answer away.
                rows.setdefault(title.casefold(), (f"finna:{language}-{number}", title, uris))
    table = pl.DataFrame(list(rows.values()), ["resource", "title", "labels"], orient="row")
    tested = layouts.tested(table)
    table = layouts.sample(table, tested + size)
    return layouts.subjects(table[tested:], table[:tested], ["title"], vocabulary)


def english(files):
    return subjects(files, "en", "02", 200_000)


def finnish(files):
    return subjects(files, "fi", "01", 60_000)
