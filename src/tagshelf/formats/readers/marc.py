"""MARC 21 and UNIMARC catalogues: subject headings as tags, Dewey and LC numbers as categories.

Under a vocabulary, the headings that belong to it are the categories, and so are no tags.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tagshelf.folksonomy.batch import Batch
from tagshelf.formats.headings import SUBJECT_TAGS, Headings
from tagshelf.formats.marc_records import SUBFIELD, Field, Marc, records
from tagshelf.formats.records import Reading, Record, from_records
from tagshelf.formats.source import File

Places = tuple[list[bytes], bytes]  # tags, and subfield codes


class Flavour(NamedTuple):
    classes: Mapping[str, tuple[bytes, ...]]
    isbn: Places
    title: Places
    author: Places
    headings: Places
    # Subdivisions, names, places and genres say what a book is about, and are not its tags.
    subdivisions: Places
    other_headings: Places
    summary: Places


MARC_21 = Flavour(
    {"ddc": (b"082", b"092"), "lcc": (b"050", b"090")},  # the second is local
    isbn=([b"020"], b"a"),
    title=([b"245"], b"abnp"),
    author=([b"100", b"110", b"111"], b"a"),
    headings=([b"650", b"653"], b"a"),
    subdivisions=([b"650"], b"vxyz"),
    other_headings=([b"600", b"610", b"611", b"630", b"651", b"655"], b"avxyz"),
    summary=([b"520"], b"a"),
)
UNIMARC = Flavour(
    {"ddc": (b"676",), "lcc": (b"680",)},
    isbn=([b"010"], b"a"),
    title=([b"200"], b"aehi"),
    author=([b"700", b"710"], b"ab"),
    headings=([b"606", b"610"], b"a"),
    subdivisions=([b"606"], b"jxyz"),
    other_headings=([b"600", b"601", b"602", b"605", b"607", b"608"], b"ajxyz"),
    summary=([b"330"], b"a"),
)
_NON_SORTING = re.compile("[\x88\x89\x98\x9c]")  # marks around an article


def read(file: File, reading: Reading) -> Iterator[Batch]:
    found = (_record(marc, file, reading.headings) for marc in records(file))
    return from_records(found, file, reading, False)


def links(field: Field, kind: bytes | None = b"p") -> set[bytes]:
    """The numbers by which subfield 8 ties this field to others: by default, to its provenance."""
    parts = (value.strip().partition(b"\\") for value in field.values(b"8"))
    return {link.partition(b".")[0] for link, _, own in parts if kind in (None, own or b"p")}


def _record(marc: Marc, file: File, headings: Headings | None) -> Record:
    if not marc.fields:
        return {"skip": "a damaged record"}
    fields: dict[bytes, list[Field]] = defaultdict(list)
    flavour, encoding, decode = MARC_21, file.encoding, marc.decode
    for field in marc.fields:
        fields[field.tag].append(field)
    if b"200" in fields and b"245" not in fields and b"008" not in fields:
        flavour, file.format = UNIMARC, "unimarc"
        if marc.raw and not encoding and "\ufffd" in marc.raw.decode(errors="replace"):
            file.remark("this UNIMARC is not in UTF-8, so accents may be wrong. Export it so.")

    def values(places: Places) -> list[str]:
        # Plain loops: most of these tags are missing, and a comprehension is a call.
        (tags, codes), found = places, []
        for tag in tags:
            if tag in fields:
                for field in fields[tag]:
                    for part in field.data.split(SUBFIELD)[1:]:
                        if part and part[0] in codes:
                            found.append(decode(part[1:], encoding))
        return found

    generated: set[bytes] = set()
    for field in fields.get(b"883", ()):
        if field.data[:1] != b"2":  # which says "not machine-generated"
            generated |= links(field)
    record: Record = {"machine": [], "category": []}
    for tag in SUBJECT_TAGS if flavour is MARC_21 and (headings or generated) else ():
        for field in fields.pop(tag, ()):
            cells = headings.cells(field, marc, encoding) if headings else []
            made = bool(links(field) & generated)
            record["machine" if made else "category"] += cells
            if not (cells or made):
                fields[tag].append(field)
    for scheme, tags in flavour.classes.items():
        record[scheme] = []
        for tag in tags:
            for field in fields.get(tag, ()):
                role = "machine" if generated and links(field) & generated else scheme
                # Any further subfield a holds an alternative, such as the number of a series.
                if number := field.values(b"a")[:1]:
                    record[role].append(
                        decode(b" ".join(number + field.values(b"b")[:1]), encoding)
                    )
    names, (tags_of_names, codes) = [], flavour.author
    for tag in tags_of_names:
        for field in fields.get(tag, ()):
            names.append(", ".join([_bare(decode(v, encoding)) for v in field.values(codes)]))
    about = values(flavour.subdivisions) + values(flavour.other_headings)
    title = _bare(" ".join(values(flavour.title)))
    return record | {
        "id": decode(fields[b"001"][0].data, encoding) if b"001" in fields else None,
        "isbn": ", ".join(values(flavour.isbn)),
        "doi": _doi(marc, fields[b"024"]) if b"024" in fields else None,
        "tags": list(map(_bare, values(flavour.headings))),
        "title": _NON_SORTING.sub("", title),
        "author": "; ".join(names),
        "description": "; ".join(dict.fromkeys([*map(_bare, about), *values(flavour.summary)])),
    }


def _doi(marc: Marc, identifiers: list[Field]) -> str | None:
    dois = (field for field in identifiers if field.values(b"2") == [b"doi"])
    return next((marc.decode(value) for field in dois for value in field.values(b"a")), None)


def _bare(text: str) -> str:
    """Without the punctuation that closes a subfield. An initial keeps its full stop."""
    text = text.rstrip(" ,:;/=")
    if not text.endswith("."):
        return text
    initial = text[-2:-1].isupper() and not text[-3:-2].isalpha()
    return text if initial else text[:-1]
