"""Tables in any container, read as a known export or by their column names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path

import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.folksonomy.batch import Batch
from tagshelf.formats.readers import text
from tagshelf.formats.records import Reading
from tagshelf.formats.source import File, Private, Unrecognised
from tagshelf.formats.tables import containers, delimited
from tagshelf.formats.tables.columns import KNOWN, simplify
from tagshelf.formats.tables.containers import CONTAINERS, Frames
from tagshelf.formats.tables.exports import Export
from tagshelf.formats.tables.layouts import LAYOUTS, SIGNS
from tagshelf.formats.tables.plain import Plain, tag_names

_TAG_NAMES = re.compile(r"tag[_ ]?id|\bid\W+value", re.IGNORECASE)
_OR_TEXT = "If it is one document, give --format text."


def read(file: File, reading: Reading) -> Iterator[Batch]:
    tables, passed = list(tables_of(file, reading)), []
    for sheet, frames in tables:
        try:
            yield from _batches(file, reading, frames, alone=len(tables) == 1)
        except Unrecognised as error:
            if text.may_be_text(file, reading) and not isinstance(error, Private):
                yield from _document(file, reading, error)
                return
            passed.append(error)
            if len(passed) == len(tables):
                raise passed[0] from None
            file.remark(f"the sheet {sheet!r} was not read: {error.reason}.")
        except InputError as error:  # a line of prose can pass for a header
            if text.may_be_text(file, reading) and text.is_prose(file):
                raise InputError(f"{error} {_OR_TEXT}") from None
            raise
    if (sheets := len(tables) - len(passed)) > 1:
        file.remark(f"{sheets} sheets were read, and rows with the same id are one resource.")


def _document(file: File, reading: Reading, refusal: Unrecognised) -> Iterator[Batch]:
    """Text is tried last, so that whatever reads as a table stays one."""
    if _container(file) != "csv":
        raise refusal
    if not text.is_prose(file):
        raise Unrecognised(f"{refusal} {_OR_TEXT}") from None
    if "\n" in file.start.strip():
        file.remark("read as one document. A list or table needs a header, such as `title`.")
    return text.read(file, reading)


def tables_of(file: File, reading: Reading) -> Iterator[tuple[str, Frames]]:
    known = KNOWN | SIGNS | {simplify(name) for name in reading.columns.values() if name}
    kind = reading.format if reading.format in CONTAINERS else _container(file)
    if kind == "xlsx":
        yield from containers.sheets(file, known)
    elif kind == "frame":
        yield "", containers.data_frame(file.origin)
    elif kind in ("csv", "tsv"):
        file.stray_bytes = "\tdewey wording" in file.start[:4096].lower()  # LibraryThing's
        yield "", delimited.frames(file, known)
    elif kind == "parquet":
        yield "", containers.parquet(file)
    else:
        objects = containers.json_lines if kind == "jsonl" else containers.json_list
        yield "", objects(file, reading.columns)


def _container(file: File) -> str:
    if not isinstance(file.origin, Path | bytes):
        return "frame"
    if file.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "xlsx"
    if file.head.startswith(b"PAR1"):
        return "parquet"
    if re.match(r'\{[ \t]*"[^\r\n]*\}[ \t\r]*\n\s*\S', file.start) or (
        file.start.startswith("{") and re.search(r"(?i)\.(jsonl|ndjson)(\.gz)?$", file.name)
    ):
        return "jsonl"
    if re.match(r'(?:```|//|/\*|#)[^\n]*\n\s*[\[{]\s*[{"]|\{\s*["}]|\[\s*[\[{\]"]', file.start):
        return "json"
    sample = file.start[:2048]
    if sample.startswith(("<", "%PDF")) or len(re.findall(r"[\x01-\x08\x0e-\x1a]", sample)) > 16:
        raise Unrecognised(
            f"{file.name} is not a table, nor an export that tagshelf knows. Export the data as "
            "CSV, or name the format with --format."
        )
    return "csv"


def _batches(file: File, reading: Reading, frames: Frames, alone: bool) -> Iterator[Batch]:
    if (first := next(frames, None)) is None or not first[1].width:
        return
    names = {simplify(name) for name in first[1].columns}
    if names == {"id", "name"} and not alone:  # its ids may number shelves or people as well
        raise Unrecognised(f"{file.name}: no sheet has tags, categories or titles.")
    as_named = reading.format == "table" or "resource" in names
    fitting = (layout for layout in LAYOUTS.values() if layout.fits(names) and not as_named)
    layout = LAYOUTS.get(reading.format or "") or next(fitting, None)
    frames, naming = chain([first], frames), tag_names(first[1]) is not None
    del first
    file.format = layout.name if layout else "tag names" if naming else "table"
    plain = Plain(file, reading, lambda: _find_tag_names(file, reading))
    export = Export(file, reading, layout) if layout else None
    for row, frame in frames:
        reading.seen_columns |= dict.fromkeys(frame.columns)
        record = pl.int_range(row, row + frame.height, eager=True)
        if all(column.has_nulls() for column in frame):
            filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
            frame, record = frame.filter(filled), record.filter(filled)
        footer = int(_ends_in_footer(frame))
        if footer:
            frame, record = frame.head(-1), record.head(-1)
        batch = Batch(records=frame.height) if naming else (export or plain)(frame, record)
        batch.skipped["a row of totals"] += footer
        yield batch


def _ends_in_footer(frame: pl.DataFrame) -> bool:
    if frame.height < 2 or frame.width < 2:
        return False
    row = "\t".join(str(cell) for cell in frame.row(-1) if cell is not None)
    return bool(re.fullmatch(r"(?:(?:Grand )?Totals?|TOTALS?|Sum):?(?:\t[\d.,]*)*|```", row))


def _find_tag_names(asking: File, reading: Reading) -> pl.DataFrame | None:
    for file in reading.files:
        binary = not file.head or file.head.startswith((b"PAR1", b"PK\x03\x04"))
        if (
            file is not asking
            and not file.is_folder
            and (binary or _TAG_NAMES.search(file.start[:200]))
        ):
            for _, frames in tables_of(replace(file, remarks=[]), reading):
                found = takewhile(
                    lambda names: names is not None, (tag_names(f) for _, f in frames)
                )
                if pieces := [names for names in found if names is not None]:
                    return pl.concat(pieces).unique("id", keep="first")
    return None
