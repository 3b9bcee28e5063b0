"""Plain tables in Parquet, as one Spark table that is cut into ranges of resources."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from tagshelf.cluster.shards import KEY, TABLE, Table
from tagshelf.core.errors import InputError
from tagshelf.formats.inputs import open_file
from tagshelf.formats.tables.columns import check_roles, chosen, find_roles, simplify

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

SHARD_ROWS = 2_000_000
_JOINING = ("url", "isbn", "doi", "key", "tag_id")  # these tie a row to other resources' rows
_ID_TYPES = ("string", "bigint", "int", "smallint", "tinyint")
_BLANKS = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and c not in "\x1c\x1d\x1e\x1f")
_CONVERT = "Write it with `tagshelf convert DATA -o data.parquet`, or leave out --engine spark."


def addresses(paths: Sequence[str]) -> dict[str, str]:
    """Each table's address for Spark, with its name. Refuses what is not Parquet."""
    found: dict[str, str] = {}
    for name in paths:
        if "://" in name:  # such as hdfs://, which only Spark can look at
            found.setdefault(name, name)
            continue
        path = Path(name).resolve()
        if not path.is_dir() and not (name != "-" and open_file(name).head.startswith(b"PAR1")):
            raise InputError(f"{name} is not Parquet, which is all that Spark reads. {_CONVERT}")
        found.setdefault("file://" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", str(path)), name)
    return found


def sharded(
    spark: "SparkSession", names: Mapping[str, str], columns: Mapping[str, str]
) -> tuple["DataFrame", list[Table], list[str]]:
    """All rows, each resource's in one partition and the partitions in order.

    With them come their tables, and what the user should hear about those.
    """
    from pyspark.sql import functions as sql

    columns = {role.strip().lower(): name for role, name in columns.items()}
    check_roles(columns)
    frames = {name: _open(spark, address, name) for address, name in names.items()}
    seen = list(dict.fromkeys(column for frame in frames.values() for column in frame.columns))
    for role in sorted(columns.keys() - chosen(seen, columns).keys()):
        if columns[role]:
            raise InputError(
                f"--column {role}={columns[role]}: no file has that column. "
                f"The columns are: {', '.join(seen)}."
            )
    tables, parts, remarks = [], [], []
    slots: dict[tuple[str, str], str] = {}  # tables share a column where role and type agree
    for number, (name, frame) in enumerate(frames.items()):
        types = dict(frame.dtypes)
        reader = Table(name, {}, columns).reader()
        blank = pl.DataFrame(schema=dict.fromkeys(types, pl.String)).clear(1)
        reader(blank, pl.Series([1]))  # for what it says of the header
        remarks += reader.file.remarks
        roles = _roles(name, types, columns)
        cells: dict[str, Any] = {
            column: frame[f"`{column.replace('`', '``')}`"] for column in roles.values()
        }
        key = sql.btrim(cells.pop(roles["resource"]).cast("string"), sql.lit(_BLANKS))
        slot = {
            column: slots.setdefault((role, types[column]), f"c{len(slots)}")
            for role, column in roles.items()
            if role != "resource"
        }
        rest = (cell.alias(slot[column]) for column, cell in cells.items())
        parts.append(frame.select(key.alias(KEY), sql.lit(number).alias(TABLE), *rest))
        tables.append(Table(name, {roles["resource"]: KEY, **slot}, columns))
    rows = reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), parts)
    shards = max(spark.sparkContext.defaultParallelism, -(-rows.count() // SHARD_ROWS))
    return rows.repartitionByRange(shards, KEY), tables, remarks


def _open(spark: "SparkSession", address: str, name: str) -> "DataFrame":
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        return spark.read.parquet(address)
    except (PySparkException, Py4JError) as error:
        cause = re.search(r"\[[A-Z_.]+\][^\n]*|[^\n]*$", str(error).strip())
        raise InputError(
            f"{name} cannot be read as one Parquet table: {cause and cause[0][:300]} "
            "A folder must hold the whole Parquet files of one table, and nothing else."
        ) from error


def _roles(name: str, types: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, str]:
    """Role to column, for a table whose rows can be read one resource at a time."""
    roles = find_roles(list(types), columns)
    if "resource" not in roles or types[roles["resource"]] not in _ID_TYPES:
        raise InputError(
            f"{name}: Spark needs a column `resource` of text or whole numbers. {_CONVERT}"
        )
    for role, column in roles.items():
        if role in _JOINING:
            raise InputError(
                f"{name}: Spark joins tables by `resource` alone, and not by the column "
                f"{column!r}. Leave it out with --column {role}=, or leave out --engine spark."
            )
        several = role in ("tags", "categories", "counts") or (
            role == "category" and simplify(column) in ("genres", "categories")
        )
        if several and types[column] == "string":  # what parts them is judged on the whole table
            raise InputError(f"{name}: Spark needs {column!r} as a list, not as text. {_CONVERT}")
    roles.pop("time", None)  # no classifier uses it
    return roles
