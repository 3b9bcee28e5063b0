"""From files and frames to a collection."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.folksonomy.batch import Batch
from tagshelf.folksonomy.collection import Collection, Source
from tagshelf.folksonomy.collector import Collector
from tagshelf.formats.decisions import REVIEW_FILE
from tagshelf.formats.folders import Inboxes
from tagshelf.formats.headings import Headings
from tagshelf.formats.inputs import damage_reported, open_file, open_files
from tagshelf.formats.records import Reading
from tagshelf.formats.registry import KINDS, MARC_FORMATS, Format, recognise
from tagshelf.formats.source import AGAIN, HEAD, File, NoRecords, Private, Unrecognised
from tagshelf.formats.tables.columns import check_roles, chosen
from tagshelf.taxonomy import LCC, Dewey, Paths, Scheme, Vocabulary

_SCHEMES: dict[str, type[Scheme]] = {"ddc": Dewey, "dewey": Dewey, "lcc": LCC, "paths": Paths}
_ALIAS = "\0"  # in place of a file's name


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
    inbox: str | Iterable[str] | None = None,
    vocabulary_code: str | None = None,
) -> Collection:
    """Read files, downloads and polars or pandas frames, and merge them by resource.

    `scheme` is "ddc", "lcc", "paths", or the file of a list or vocabulary. `columns` maps roles to
    column names, as in `{"category": "Shelf"}`. `format` and `encoding` are for files that are not
    recognised. `inbox` names the folders whose links are unfiled, in place of To Read and the like,
    or is "none". `vocabulary_code` is the vocabulary's in MARC's subfield 2, if the records do not
    show it.
    """
    columns = {role.strip().lower(): name for role, name in (columns or {}).items()}
    check_roles(columns)
    scheme = _scheme(scheme)
    inboxes = Inboxes(inbox, scheme.known() if isinstance(scheme, Paths) else ())
    reading = Reading(open_files(sources, encoding), columns, format and format.lower(), inboxes)
    if isinstance(scheme, Vocabulary):
        scheme = _cited(scheme, vocabulary_code, reading)
    elif vocabulary_code:
        raise InputError("--vocabulary-code names a vocabulary. Give its file as --scheme.")
    collector = Collector()
    done = tuple(_read_all(reading, collector))
    if not any(source.records for source in done):
        raise NoRecords(f"{', '.join(s.name for s in done) or 'No data was given'}: no records.")
    for role in sorted(columns.keys() - chosen(reading.seen_columns, columns).keys()):
        if columns[role]:
            raise InputError(
                f"--column {role}={columns[role]}: no file has that column. "
                f"The columns are: {', '.join(reading.seen_columns) or 'none'}."
            )
    if (aliases := reading.identities.aliases()) is not None:
        # The collector joins a name to the key of any record that has it as its address.
        collector.add(Batch(aliases.select(resource="key", url="name", file=pl.lit(_ALIAS))))
    collection = collector.collection(scheme, depth)
    records = collection.records.filter(pl.col("file").ne_missing(_ALIAS))
    # A source's own id names a resource better than another file's address or ISBN does.
    own = records.filter(pl.col("file").is_in(reading.identities.numbered).fill_null(True))
    own = own.drop_nulls("id").unique("resource", keep="first")
    return replace(
        collection,
        ids=collection.ids.clone().scatter(own["resource"], own["id"])
        if own.height
        else collection.ids,
        records=records,
        sources=done,
        remarks=(*(line for file in reading.files for line in file.remarks), *collection.remarks),
    )


def check(source: Any) -> None:
    """Raise what `read` would of a faulty source, without the cost of making a collection."""
    list(_read_all(Reading(open_files((source,), None), {}), Collector()))


def _cited(vocabulary: Vocabulary, code: str | None, reading: Reading) -> Vocabulary:
    """The vocabulary with the codes that MARC records know it by. That takes a pass over them."""
    if code:
        if not re.fullmatch(r"[\w./+-]+", code, re.ASCII):
            raise InputError(f"--vocabulary-code {code}: give a MARC source code, such as yso/fin.")
        vocabulary = vocabulary.with_codes([code])
    if not (files := [file for file in reading.files if _is_marc(file, reading)]):
        return vocabulary
    reading.headings = headings = Headings(vocabulary, files)
    if codes := ", ".join(filter(None, headings.codes)):
        files[0].remark(f"headings from {codes} count as the vocabulary's.")
    elif not headings.codes:
        files[0].remark("no subfield 2 stands for the vocabulary. --vocabulary-code gives one.")
    return vocabulary.with_codes(headings.codes)


def _is_marc(file: File, reading: Reading) -> bool:
    with suppress(Unrecognised):  # reading it will say so
        return recognise(file, reading.format).name in MARC_FORMATS
    return False


def _read_all(reading: Reading, collector: Collector) -> Iterator[Source]:
    """An archive may hold other things beside data, so long as it holds some."""
    # A review file comes last, as it looks for its records among the others'.
    ordered = sorted(reading.files, key=lambda file: bool(re.match(REVIEW_FILE, file.head)))
    for _, group in groupby(ordered, lambda file: file.user):
        files, faults = list(group), []
        for file in files:
            try:
                yield _read(file, reading, collector)
            except Unrecognised as fault:
                faults.append(fault)
                file.remarks = [f"{file.name} was not read: {fault.reason}."]
        if len(faults) == len(files):
            raise min(faults, key=lambda fault: isinstance(fault, Private))


def _read(file: File, reading: Reading, collector: Collector) -> Source:
    is_file = isinstance(file.origin, Path | bytes) and not file.is_folder
    if is_file and not file.start and len(file.head) < HEAD:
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
    kept = file if file.format in ("netscape", *MARC_FORMATS) else None
    user = file.user if source.personal else None
    source.format, source.kind = file.format, KINDS.get(file.format, format.kind)
    return Opened(**vars(source), user=user, file=kept)


def _batches(format: Format, file: File, reading: Reading) -> Iterator[Batch]:
    with damage_reported(file):  # the reader's complaints, and not those of who takes the batches
        yield from format.read(file, reading)


def _scheme(scheme: Scheme | PathLike | None) -> Scheme | None:
    if scheme is None or isinstance(scheme, Scheme):
        return scheme
    if known := _SCHEMES.get(str(scheme).lower()):
        return known()
    if not Path(scheme).is_file():
        raise InputError(
            f"--scheme {scheme}: no such file. Give ddc, lcc, paths, a list or a vocabulary."
        )
    from tagshelf.formats.readers.vocabularies import read_scheme

    with damage_reported(file := open_file(scheme)):
        return read_scheme(file.members()[0])
