"""From what a caller names to the files that are read, and from a parser's complaint to ours."""

import codecs
import os
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from gzip import BadGzipFile
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.formats.source import AGAIN, STDIN, Download, File

# How parsers complain about bytes that are not what they promised to be.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, ArithmeticError, SyntaxError),
    *(RuntimeError, zlib.error, zipfile.BadZipFile, BadGzipFile),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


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


def open_files(sources: tuple[Any, ...], encoding: str | None) -> list[File]:
    _check_encoding(encoding)
    given: dict[Any, File] = {}  # a file that is named twice counts once
    for source in sources:
        for item in source if type(source) in (list, tuple) else [source]:
            file = open_file(item, encoding)
            given.setdefault(file.path.resolve() if file.path else id(file), file)
    stems = Counter(_stem(file.name) for file in given.values())
    names: Counter[str] = Counter()
    users: set[str] = set()
    files = []
    for file in given.values():
        names[file.name] += 1
        file.name += f" {names[file.name]}" if names[file.name] > 1 else ""
        user = _stem(file.name) if stems[_stem(file.name)] == 1 else file.name
        while user in users:
            user += "'"
        users.add(user)
        with damage_reported(file):
            members = file.members()
        if not members:
            raise file.error(f"the archive holds no files. {AGAIN}")
        if any(member.name.endswith(".npy") for member in members) and any(
            member.name == f"{file.name}/manifest.json" for member in members
        ):
            raise InputError(f"{file.name} is a saved model, not data. Give it after --model.")
        files += [replace(member, user=user) for member in members]
    return files


def open_file(source: Any, encoding: str | None = None) -> File:
    if isinstance(source, Download):
        content = bytes(source.content)
        return File(source.name, content, encoding, charset=source.encoding, base=source.base)
    if isinstance(source, pl.DataFrame | pl.LazyFrame) or hasattr(source, "iloc"):
        return File("data frame", source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A {type(source).__name__} cannot be read. Give a path or a data frame.")
    if source == "-":
        return File(STDIN, sys.stdin.buffer.read(), encoding)
    path = Path(source)
    name = os.fsencode(source).decode(errors="replace")
    if path.is_dir():
        library = path / "metadata.db"  # Calibre's
        return File(name, (library if library.is_file() else path).absolute(), encoding)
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
