"""Plain tables: any mix of assignments, categories and texts, known by their column names."""

from collections.abc import Callable, Mapping
from functools import cached_property

import polars as pl

from tagshelf.folksonomy.batch import MACHINE, TEXT_SOURCES, Batch
from tagshelf.formats.records import TEXTS, Batches, Reading
from tagshelf.formats.source import File, Unrecognised
from tagshelf.formats.tables import cells
from tagshelf.formats.tables.columns import find_roles, simplify

_IDENTITY = ("resource", "url", "isbn", "doi")
_CONTENT = {"tag", "tags", "tag_id", "user", "category", "categories", "ddc", "lcc", "fold", "url"}
_CLOCK = ("year", "month", "day", "hour", "minute", "second")


def tag_names(frame: pl.DataFrame) -> pl.DataFrame | None:
    """`id` and `name`, if this is the table that names another's numbered tags."""
    names = [simplify(name) for name in frame.columns]
    if names == ["id", "value"] or (
        len(names) == 2
        and names[0] == "tagid"
        and names[1] in ("tag", "tagname", "tagvalue", "name")
    ):
        return pl.DataFrame(map(cells.text, frame), ["id", "name"]).drop_nulls()
    return None


class Columns:
    """Reads the columns of one table as their roles ask."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._separators: dict[str, str | None] = {}

    def __call__(self, frame: pl.DataFrame, roles: Mapping[str, str]) -> dict[str, pl.Series]:
        found = {}
        for role, name in roles.items():
            column = frame[name]
            if role in ("tags", "categories", "counts") or (
                role == "tag" and column.dtype.is_nested()
            ):
                role = "tags" if role == "tag" else role
                found[role], counts = cells.listed(column, self._separator(column))
                if counts is not None and role == "tags":
                    found["counts"] = counts
            elif role in ("category", "ddc", "lcc"):
                several = simplify(name) in ("genres", "categories")
                mark = self._separator(column) if several else None if role == "category" else ";"
                found[role] = cells.listed(column, mark)[0]
            else:
                found[role] = column if role in ("time", "count") else cells.text(column)
        if "categories" in found:
            # `convert` repeats the first of several categories in `category`.
            listed = pl.col("categories").list.eval(
                pl.element().replace("(no genres listed)", None)
            )
            both = pl.DataFrame({r: found.pop(r) for r in ("categories", "category") if r in found})
            found["category"] = both.select(pl.coalesce(listed, pl.all())).to_series()
        return found

    def _separator(self, column: pl.Series) -> str | None:
        if simplify(column.name) == "subjecturis":
            return " "
        if not self._separators.get(column.name):
            self._separators[column.name] = cells.find_separator(column)
            if self._separators[column.name] == " ":
                self.file.remark(f"the column {column.name!r} is split on spaces.")
        return self._separators[column.name]


class Plain:
    """Turns the frames of one plain table into batches."""

    def __init__(
        self, file: File, reading: Reading, names: Callable[[], pl.DataFrame | None]
    ) -> None:
        self.file, self.reading, self._find_names = file, reading, names
        self.columns, self.batches = Columns(file), Batches(file, reading)

    def __call__(self, frame: pl.DataFrame, record: pl.Series) -> Batch:
        roles = find_roles(frame.columns, self.reading.columns)
        self._check(frame.columns, roles)
        rows = pl.DataFrame(self.columns(frame, roles)).with_columns(record=record)
        clock = [name for part in _CLOCK for name in frame.columns if simplify(name) == part]
        if "time" not in rows and "user" in rows and len(clock) in (3, 6):  # as HetRec has it
            parts = [frame[name].cast(pl.String).str.zfill(2) for name in clock]
            stamp = pl.format("{}-{}-{} {}:{}:{}"[: 3 * len(parts) - 1], *parts)
            rows = rows.with_columns(time=stamp)
        skips = {}
        if "resource" in rows and rows["resource"].has_nulls():
            rows = rows.with_columns(pl.coalesce(name for name in _IDENTITY if name in rows))
            skips["no resource"] = pl.col("resource").is_null()
        if "tag_id" in rows and not {"tag", "tags"} & roles.keys():
            rows = rows.with_columns(tag=self._name_tags(rows["tag_id"]))
        if "count" in rows and {"tag", "tags"} & set(rows.columns):
            rows = rows.with_columns(count=self._numbers(rows, "count", roles))
            if (rows["count"] <= 0).any():
                skips["a count of 0 or less"] = pl.col("count") <= 0
        else:
            rows = rows.drop("count", strict=False)
        if "counts" in rows and "tags" in rows:
            rows = self._counts(rows, roles)
        if "time" in rows and "user" in rows:
            times = self.batches.dates(rows["time"])
            fix = "Write dates as 2024-01-31, or leave them out with --column time=."
            self._refuse(rows, rows["time"], times.is_null(), "an unclear date", fix)
            rows = rows.with_columns(time=times)
        if skips:
            reasons = (pl.when(test).then(pl.lit(why)) for why, test in skips.items())
            rows = rows.with_columns(skip=pl.coalesce(reasons))
        return self.batches(self._origins(rows).drop("tag_id", "confidence", strict=False))

    def _check(self, names: list[str], roles: dict[str, str]) -> None:
        content = roles.keys() & {*_CONTENT, *TEXT_SOURCES}
        # Rows with no id are numbered, unless the first column may well be that id.
        numbered = {"title", "text"} & content and names[0] in roles.values()
        if not (roles.keys() & _IDENTITY or (numbered and not {"tag", "user"} & content)):
            problem, role = "no column names the resource (resource, url, isbn or doi)", "resource"
        elif not content and len(names) > len(roles):
            problem, role = "no column holds tags, categories or text", "tags"
        else:
            for name in roles.values():
                if any(other.startswith(f"{name} (column ") for other in names):
                    raise self.file.error(f"two columns are named {name!r}. Rename or delete one.")
            return
        spare = next((name for name in names if name not in roles.values()), "NAME")
        listed = ", ".join(repr(name[:40]) for name in names[:40])
        raise Unrecognised(
            f"{self.file.name}: {problem}. Its columns are {listed}. Say what a column holds with "
            f"--column ROLE=NAME, as in --column {f'{role}={spare[:40]}'!r}; roles include "
            "resource, tag, tags, user, category and title."
        )

    def _origins(self, rows: pl.DataFrame) -> pl.DataFrame:
        tests = [pl.col("origin").str.to_lowercase() == MACHINE] if "origin" in rows else []
        if "confidence" in rows and {"category", "ddc", "lcc"} & set(rows.columns):
            tests.append(pl.col("confidence").is_not_null())
            self.file.remark(
                "categories with a confidence count as machine-made. "
                "If people gave them, pass --column confidence=."
            )
        if not tests:
            return rows
        return rows.with_columns(origin=pl.when(pl.any_horizontal(tests)).then(pl.lit(MACHINE)))

    def _numbers(self, rows: pl.DataFrame, role: str, roles: dict[str, str]) -> pl.Series:
        numbers = rows[role].cast(pl.Float32, strict=False)
        name = roles.get(role) or roles["tags"]
        fix = "Write plain numbers, such as 1234.5."
        wrong = ~numbers.is_finite().fill_null(False)
        self._refuse(rows, rows[role], wrong, f"not a count (column {name!r})", fix)
        return numbers

    def _counts(self, rows: pl.DataFrame, roles: dict[str, str]) -> pl.DataFrame:
        uneven = rows["counts"].list.len() != rows["tags"].list.len().fill_null(0)
        written = rows["counts"].list.join("; ")
        self._refuse(rows, written, uneven, "not one count for each tag", "Add or remove some.")
        each = rows.select("record", pl.col("counts").cast(TEXTS)).explode("counts")
        self._numbers(each.with_columns(pl.col("counts").str.strip_chars()), "counts", roles)
        numbers = pl.col("counts").list.eval(pl.element().str.strip_chars().cast(pl.Float32))
        absent = pl.col("tags").list.eval(pl.element().is_not_null().cast(pl.Float32))
        return rows.with_columns(
            counts=pl.when(pl.col("tags").is_not_null()).then(pl.coalesce(numbers, absent))
        )

    def _refuse(
        self, rows: pl.DataFrame, given: pl.Series, wrong: pl.Series, what: str, fix: str
    ) -> None:
        if len(faults := (wrong & given.is_not_null()).arg_true()):
            cell = str(given[faults[0]])[:80]
            raise self.file.error(
                f"{cell!r} is {what}. {fix}", f"row {rows['record'][faults[0]]:,}"
            )

    def _name_tags(self, ids: pl.Series) -> pl.Series:
        if self._names is None:
            self.file.remark(
                "its tags are numbers. Add the file that names them, such as tags.csv."
            )
            return ids
        return ids.replace(self._names["id"], self._names["name"])

    @cached_property
    def _names(self) -> pl.DataFrame | None:
        return self._find_names()
