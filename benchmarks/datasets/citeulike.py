import polars as pl

from . import layouts
from .source import Source, github

SOURCE = Source(
    "citeulike",
    "citeulike-a, by H. Wang, B. Chen and W.-J. Li. Libraries by CiteULike's users.",
    None,
)
FOLDER = github("js05212/citeulike-a", "HEAD", "")
CANDIDATES = 6  # one paper in so many


def readers(files):
    text = files.get(f"{FOLDER}raw-data.csv").read_text("latin-1")
    # This table counts papers from 1, and the libraries from 0.
    papers = pl.read_csv(text.encode(), infer_schema=False).select(
        resource=pl.format("cul:{}", pl.col("doc.id").cast(int) - 1), title="raw.title"
    )
    lines = files.get(f"{FOLDER}users.dat").read_text().splitlines()
    # A line begins with its length.
    rows = [(f"u{n}", f"cul:{paper}") for n, line in enumerate(lines) for paper in line.split()[1:]]
    saved = pl.DataFrame(rows, ["user", "resource"], orient="row")
    saved = saved.join(papers, "resource", maintain_order="left")
    candidates = layouts.sample(papers, papers.height // CANDIDATES)
    new = pl.col("resource").is_in(candidates["resource"].implode())
    return layouts.readers(saved.filter(~new), candidates, saved.filter(new))
