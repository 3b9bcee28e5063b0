"""From files and frames to a collection."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from tagshelf.core.files import PathLike
from tagshelf.folksonomy.batch import TEXT_SOURCES, Batch
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.collector import Collector
from tagshelf.taxonomy import SCHEMES, Scheme


def read(
    *sources: Any,
    scheme: Scheme | PathLike | None = None,
    depth: int | None = None,
    columns: Mapping[str, str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Collection:
    """Read files and data frames, and merge them by resource."""
    collector = Collector()
    for source in sources:
        framed = isinstance(source, pl.DataFrame)
        collector.begin("data frame" if framed else str(source), "table")
        table = source.lazy() if framed else pl.scan_csv(source, infer_schema=False, glob=False)
        for rows in table.collect_batches(chunk_size=1 << 19):
            collector.add(_batch(rows))
    chosen = scheme if scheme is None or isinstance(scheme, Scheme) else SCHEMES[str(scheme)]()
    return collector.collection(chosen, depth)


def _batch(rows: pl.DataFrame) -> Batch:
    batch = Batch(records=rows.height)
    if "tags" in rows.columns:
        batch.assignments = rows.select("resource", tag=pl.col("tags").str.split(",")).explode(
            "tag"
        )
    if "tag" in rows.columns:
        batch.assignments = rows.drop("time", strict=False)
    if "category" in rows.columns:
        batch.categories = batch.resources = rows
    if sources := [source for source in TEXT_SOURCES if source in rows.columns]:
        batch.texts = rows.unpivot(
            sources, index="resource", variable_name="source", value_name="text"
        )
    return batch
