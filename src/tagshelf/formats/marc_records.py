"""MARC records as fields of undecoded bytes, to and from ISO 2709 and MARCXML, and from .mrk.

Real files often have wrong lengths in their leaders and directories, so records and fields are
found by their terminators. Nothing is decoded until it is asked for, and so writing loses nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tagshelf.formats.markup import FORBIDDEN, elements
from tagshelf.formats.mnemonics import characters
from tagshelf.formats.source import AGAIN, MAX_RECORD, UNENDED, File

END_RECORD, END_FIELD, SUBFIELD = b"\x1d", b"\x1e", b"\x1f"
XML_START = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="http://www.loc.gov/MARC21/slim">\n'
)
XML_END = b"</collection>\n"


class Field(NamedTuple):
    tag: bytes
    data: bytes  # indicators and subfields, or a control field's value

    def values(self, codes: bytes) -> list[bytes]:
        return [part[1:] for part in self.data.split(SUBFIELD)[1:] if part and part[0] in codes]


@dataclass
class Marc:
    leader: bytes
    fields: list[Field]  # none if the record is damaged
    raw: bytes | None = None  # as it was in an ISO 2709 file
    attributes: dict[str, str] = field(default_factory=dict)  # as it had in MARCXML

    def decode(self, value: bytes, encoding: str | None = None) -> str:
        """`encoding` is the user's, and applies to ISO 2709: the others were read as text."""
        if encoding or self.raw is None:
            return value.decode((self.raw and encoding) or "utf-8", "replace")
        # Leaders claim MARC-8 for UTF-8 and the reverse, and hardly any MARC-8 is valid UTF-8.
        if b"\x1b" not in value and "\ufffd" not in (text := value.decode(errors="replace")):
            return text
        from pymarc import marc8_to_unicode

        try:
            return str(marc8_to_unicode(value, hide_utf8_warnings=True))
        except UnicodeDecodeError:
            return value.decode(errors="replace")

    def as_iso(self) -> bytes | None:
        """None if it is longer than the format can say."""
        directory, at = [], 0
        for tag, data in self.fields:
            directory.append(b"%3.3s%04d%05d" % (tag, len(data) + 1, at))
            at += len(data) + 1
        base = 25 + 12 * len(directory)
        if base + at + 1 > 99_999 or any(len(entry) != 12 for entry in directory):
            return None
        leader = self.leader.ljust(24)
        coding = leader[9:10] if self.raw else b"a"
        leader = b"%05d%s%s%s%05d%s" % (
            base + at + 1,
            leader[5:9],
            coding,
            leader[10:12],
            base,
            leader[17:24],
        )
        body = b"".join(data + END_FIELD for _, data in self.fields)
        return leader + b"".join(directory) + END_FIELD + body + END_RECORD

    def as_xml(self, encoding: str | None = None) -> bytes:
        from xml.sax.saxutils import escape, quoteattr

        def text(value: bytes) -> str:
            return escape(self.decode(value, encoding), {"\r": "&#13;"})

        def quoted(value: bytes) -> str:
            return quoteattr(value.decode("latin-1") or " ")

        leader = self.leader[:9] + b"a" + self.leader[10:] if self.raw else self.leader
        attributes = "".join(
            f" {k}={quoteattr(v)}" for k, v in self.attributes.items() if "}" not in k
        )
        lines = [f"<record{attributes}>", f"  <leader>{text(leader)}</leader>"]
        for tag, data in self.fields:
            if SUBFIELD not in data and (len(data) != 2 or tag < b"010" or not tag.isdigit()):
                lines.append(f"  <controlfield tag={quoted(tag)}>{text(data)}</controlfield>")
                continue
            marks, *parts = data.split(SUBFIELD)
            indicators = f"ind1={quoted(marks[:1])} ind2={quoted(marks[1:2])}"
            lines += [
                f"  <datafield tag={quoted(tag)} {indicators}>",
                *(
                    f"    <subfield code={quoted(p[:1])}>{text(p[1:])}</subfield>"
                    for p in parts
                    if p
                ),
                "  </datafield>",
            ]
        return "\n".join([*lines, "</record>\n"]).encode().translate(None, FORBIDDEN)


def records(file: File) -> Iterator[Marc]:
    return {"<": _from_xml, "=": _from_mrk}.get(file.start[:1], _from_iso)(file)


def _from_iso(file: File) -> Iterator[Marc]:
    rest, count = b"", 0
    for block in file.blocks():
        *whole, rest = (rest + block).split(END_RECORD)
        for raw in whole:
            if raw := raw.lstrip(b"\xef\xbb\xbf\r\n\0"):
                count += 1
                yield Marc(raw[:24], _fields(raw), raw + END_RECORD)
        if len(rest) > MAX_RECORD:
            break
    if rest.strip(b" \t\r\n\0\x1a"):
        raise file.error(
            f"it has no end, so the file is cut short. {AGAIN}", f"record {count + 1:,}"
        )


def _fields(raw: bytes) -> list[Field]:
    directory, *data = raw[24:].removesuffix(END_FIELD).split(END_FIELD)
    if len(directory) != 12 * len(data):
        return []
    starts = [directory[i + 7 : i + 12] for i in range(0, len(directory), 12)]
    if starts != sorted(starts) and len(raw) < 100_000:  # the data may lie in another order
        by_start = dict(zip(sorted(starts), data, strict=True))
        if len(by_start) < len(data):
            return []
        data = [by_start[start] for start in starts]
    return [Field(directory[12 * i : 12 * i + 3], value) for i, value in enumerate(data)]


def _from_xml(file: File) -> Iterator[Marc]:
    for element in elements(file, "record"):
        leader, fields = "", []
        for child in element:
            kind = _local(child.tag)
            if kind == "datafield":
                data = (child.get("ind1") or " ") + (child.get("ind2") or " ")
                for part in child[:]:
                    data += f"\x1f{part.get('code') or ' '}{part.text or ''}"
            elif kind == "controlfield":
                data = child.text or ""
            else:
                leader = (child.text or "") if kind == "leader" else leader
                continue
            fields.append(Field(child.get("tag", "").encode(), data.encode()))
        # OAI-PMH and SRU wrap each record in a <record> of their own.
        if fields or leader:
            yield Marc(leader.encode(), fields, attributes=element.attrib)


@lru_cache(64)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _from_mrk(file: File) -> Iterator[Marc]:
    """A field is a line such as `=650  \\0$aBread`, where a backslash stands for a blank."""
    text, record = file.text(), Marc(b"", [])
    if not text.endswith("\n"):
        file.remark(UNENDED)
    for number, line in enumerate(text.split("\n"), 1):
        found = re.match(r"=(\w{3})  ?(.*?)\r?$", line)
        if not found and line.strip():
            problem = "it is no field, such as =245  10$aTitle. Join it to the line above."
            raise file.error(problem, f"line {number:,}")
        if (not found or found[1] == "LDR") and record.fields:
            yield record
            record = Marc(b"", [])
        if found:
            head, dollar, subfields = found[2].partition("$")
            data = head.replace("\\", " ").ljust(2 * len(dollar))
            data = characters(data + (dollar + subfields).replace("$", "\x1f"))
            if found[1] in ("LDR", "000"):
                record.leader = data.encode()
            else:
                record.fields.append(Field(found[1].encode(), data.encode()))
    if record.fields:
        yield record
