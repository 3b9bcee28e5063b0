import polars as pl

from .source import Source, github

SOURCE = Source("tagrec", "TagRec's sample of BibSonomy. Tags by BibSonomy's users.", None)
SAMPLE = github("learning-layers/TagRec", "HEAD", "data/csv/bib_core/bib_sample.txt")


def bibsonomy(files):
    # The later fields hold quotes that are not escaped, so this is no CSV.
    lines = files.get(SAMPLE).read_text("utf-8", "replace").split("\n")
    rows = [line.strip().strip('"').split('";"')[:4] for line in lines if line.count('";"') >= 3]
    table = pl.DataFrame(rows, ["user", "resource", "time", "tag"], orient="row")
    table = table.select("user", "resource", pl.col("tag").str.split(","), "time").explode("tag")
    return {"tags.csv.gz": table.filter(pl.col("tag") != "")}
