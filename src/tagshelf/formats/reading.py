"""From files and frames to a collection."""

import codecs
import os
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from gzip import BadGzipFile
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.folksonomy.batch import Batch
from tagshelf.folksonomy.collection import Collection, Source
from tagshelf.folksonomy.collector import Collector
from tagshelf.formats.records import Reading
from tagshelf.formats.registry import Format, recognise
from tagshelf.formats.source import AGAIN, Download, File, Unrecognised
from tagshelf.formats.tables.columns import check_roles, chosen
from tagshelf.taxonomy import LCC, Dewey, Paths, Scheme

_SCHEMES: dict[str, type[Scheme]] = {"ddc": Dewey, "dewey": Dewey, "lcc": LCC, "paths": Paths}
_ALIAS = "\0"  # in place of a file's name
# How parsers complain about bytes that are not what they promised to be.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, ArithmeticError, SyntaxError),
    *(RuntimeError, zlib.error, zipfile.BadZipFile, BadGzipFile),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


@dataclass
class Opened(Source):
    user: str | None = None  # whose it is, if it is a personal export
    file: File | None = None  # to read again, if its format can be written back


def read(
    *sources: Any,
    scheme: Scheme | PathLike | None = None,
    depth: int | None = None,
    columns: Mapping[str, str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Collection:
    """Read files, downloads and polars or pandas frames, and merge them by resource.

    `scheme` is "ddc", "lcc", "paths" or a vocabulary file. `columns` maps roles to column names,
    as in `{"category": "Shelf"}`. `format` and `encoding` are for files that are not recognised.
    """
    columns = {role.strip().lower(): name for role, name in (columns or {}).items()}
    check_roles(columns)
    _check_encoding(encoding)
    scheme = _scheme(scheme)
    reading = Reading(_files(sources, encoding), columns, format and format.lower())
    collector, done = Collector(), []
    passed: dict[str, Unrecognised] = {}
    for file in reading.files:
        try:
            done.append(_read(file, reading, collector))
        except Unrecognised as error:
            siblings = [f.name for f in reading.files if f.member and f.origin is file.origin]
            passed[file.name] = error
            if not file.member or passed.keys() >= set(siblings):
                raise
            file.remarks = [f"{file.name} was not read: its format or columns are not known."]
    if not any(source.records for source in done):
        raise InputError(f"{', '.join(s.name for s in done) or 'No data was given'}: no records.")
    if missing := columns.keys() - chosen(reading.seen_columns, columns).keys():
        for role in sorted(role for role in missing if columns[role]):
            raise InputError(
                f"--column {role}={columns[role]}: no file has that column. "
                f"The columns are: {', '.join(reading.seen_columns) or 'none'}."
            )
    if (aliases := reading.identities.aliases()) is not None:
        # The collector joins a name to the key of any record that has it as its address.
        collector.add(Batch(aliases.select(resource="key", url="name", file=pl.lit(_ALIAS))))
    collection = collector.collection(scheme, depth)
    return replace(
        collection,
        sources=tuple(done),
        remarks=(*(line for file in reading.files for line in file.remarks), *collection.remarks),
        records=collection.records.filter(pl.col("file").ne_missing(_ALIAS)),
    )


def _read(file: File, reading: Reading, collector: Collector) -> Source:
    if isinstance(file.origin, Path | bytes) and not file.start and len(file.head) < 1 << 16:
        raise Unrecognised(f"{file.name} is empty. {AGAIN}")
    format = recognise(file, reading.format)
    file.format = format.name
    source = collector.begin(file.name, format.name)
    for batch in _batches(format, file, reading):
        collector.add(batch)
    if not source.records and not format.may_be_empty:
        skipped = ", ".join(f"{count:,} skipped: {why}" for why, count in source.skipped.items())
        raise Unrecognised(
            f"{file.name} ({file.format}) holds no records{skipped and f' to read ({skipped})'}. "
            "Check that the export finished, and that this is the right file."
        )
    kept = file if format.name in ("netscape", "marc", "marcxml") else None
    user = file.user if source.personal else None
    return Opened(**vars(source) | {"format": file.format, "user": user, "file": kept})


def _batches(format: Format, file: File, reading: Reading) -> Iterator[Batch]:
    with damage_reported(file):  # the reader's complaints, and not those of who takes the batches
        yield from format.read(file, reading)


@contextmanager
def damage_reported(file: File) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and (error.filename or error.errno not in (None, 22)):
            raise
        cause = (str(error) or type(error).__name__).splitlines()[0][:200]
        raise file.error(f"it is cut short or damaged ({cause}). {AGAIN}") from error


def _files(sources: tuple[Any, ...], encoding: str | None) -> list[File]:
    given: dict[Any, File] = {}  # a file that is named twice counts once
    for source in sources:
        for item in source if type(source) in (list, tuple) else [source]:
            file = open_file(item, encoding)
            given.setdefault(file.path.resolve() if file.path else id(file), file)
    stems = Counter(_stem(file.name) for file in given.values())
    names: Counter[str] = Counter()
    files = []
    for file in given.values():
        names[file.name] += 1
        file.name += f" {names[file.name]}" if names[file.name] > 1 else ""
        user = _stem(file.name) if stems[_stem(file.name)] == 1 else file.name
        with damage_reported(file):
            members = file.members()
        if not members:
            raise file.error(f"the archive holds no files. {AGAIN}")
        files += [replace(member, user=user) for member in members]
    return files


def open_file(source: Any, encoding: str | None = None) -> File:
    if isinstance(source, Download):
        return File(source.name, bytes(source.content), encoding)
    if isinstance(source, pl.DataFrame | pl.LazyFrame) or hasattr(source, "iloc"):
        return File("data frame", source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A {type(source).__name__} cannot be read. Give a path or a data frame.")
    if source == "-":
        return File("standard input", sys.stdin.buffer.read(), encoding)
    path = Path(source)
    name = os.fsencode(source).decode(errors="replace")
    if path.is_dir():
        raise InputError(f"{name} is a folder. Name the files in it, as in {path / '*.csv'}.")
    if not path.exists():
        fix = "Download it first." if "://" in name else "Check the name and the folder."
        raise InputError(f"{name}: no such file. {fix}")
    return File(name, path.absolute() if path.is_file() else path.read_bytes(), encoding)


def _stem(name: str) -> str:
    return PurePath(name.removesuffix(".gz")).stem or name


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(codecs.lookup(encoding or "utf-8").name)
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding}: unknown. Try utf-8, utf-16 or cp1252.") from None


def _scheme(scheme: Scheme | PathLike | None) -> Scheme | None:
    if scheme is None or isinstance(scheme, Scheme):
        return scheme
    if known := _SCHEMES.get(str(scheme).lower()):
        return known()
    if not Path(scheme).is_file():
        raise InputError(f"--scheme {scheme}: no such file. Give ddc, lcc, paths or a vocabulary.")
    from tagshelf.formats.vocabularies import read_vocabulary

    with damage_reported(file := open_file(scheme)):
        return read_vocabulary(file.members()[0])
