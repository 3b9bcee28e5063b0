"""One input, whether a path, a download or a member of an archive, as bytes and as text."""

import codecs
import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple, cast

import webencodings

from tagshelf.core import progress
from tagshelf.core.errors import InputError

BLOCK = 16 << 20  # about half a million triples
HEAD = 1 << 16
MAX_DOCUMENT = 1 << 30  # a file that must be parsed whole
MAX_RECORD = 64 << 20  # one record of a file that is streamed
MAX_NESTING = 200
MAX_MEMBERS = 10_000
MAX_RATIO, ANY_RATIO = 200, 64 << 20  # unpacked to packed, once past this size
STDIN = "standard input"  # its name as a file
AGAIN = "Export or copy it again."
UNENDED = "it has no final line break. If it was cut short, its last record is incomplete."
_CARELESS = ("utf-8", "windows-1252", "utf-16le", "utf-16be", "replacement", "x-user-defined")
_LONE_CR = re.compile(rb"\r(?!\n)")


class Download(NamedTuple):
    """Bytes to read as if they were a file of this name."""

    name: str
    content: bytes
    encoding: str | None = None  # the charset of its HTTP header
    base: str | None = None  # for its relative links, where `name` hides part of its address


class Unrecognised(InputError):
    """Not data at all, rather than faulty data: inside an archive, such a file is passed over."""

    reason = "it holds no records of a known kind"


class Private(Unrecognised):
    """Data that is never read, such as passwords."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


class NoRecords(InputError):
    """Every input was sound, and all were empty, as a feed may be on a quiet day."""


@dataclass
class File:
    name: str  # for messages
    origin: Any  # the Path of a file or folder, bytes, or a data frame
    encoding: str | None = None
    member: str | None = None  # of the zip file `origin`
    gzipped: bool = False
    user: str = ""  # whose it is, if it is a personal export
    format: str = ""
    charset: str | None = None  # as an HTTP header named it
    base: str | None = None  # as in `Download`
    stray_bytes: bool = False  # whether its format is known to be UTF-8 with faults
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.stamp = self.stamp_now()

    def stamp_now(self) -> tuple[int, int] | None:
        """What changes when the file does."""
        status = self.origin.stat() if isinstance(self.origin, Path) else None
        return status and (status.st_size, status.st_mtime_ns)

    @property
    def path(self) -> Path | None:
        """Where these very bytes lie on disk, if they do."""
        packed = self.member or self.gzipped
        return self.origin if isinstance(self.origin, Path) and not packed else None

    @property
    def is_folder(self) -> bool:
        return isinstance(self.origin, Path) and self.origin.is_dir()

    @cached_property
    def head(self) -> bytes:
        if not isinstance(self.origin, Path | bytes) or self.is_folder:
            return b""
        with self._open() as (stream, _):
            return stream.read(HEAD)

    @cached_property
    def start(self) -> str:
        """The head as text, good enough to recognise the format by."""
        return self.head.decode(self._wide or "utf-8", "replace").lstrip("\ufeff \t\r\n")

    def error(self, problem: str, place: str = "") -> InputError:
        return InputError(f"{self.name}{place and ', '}{place}: {problem}")

    def remark(self, remark: str) -> None:
        if (line := f"{self.name}: {remark}") not in self.remarks:
            self.remarks.append(line)

    def blocks(self) -> Iterator[bytes]:
        """The bytes in large pieces, which end with a line where they can."""
        packed = self.origin.stat().st_size if isinstance(self.origin, Path) else len(self.origin)
        name = f"Reading {self.name}"
        watched = progress.task(name, packed) if packed > BLOCK else None
        with ExitStack() as stack:
            stream, raw = stack.enter_context(self._open())
            advance = stack.enter_context(watched) if watched else None
            unpacked = done = 0
            while block := stream.read(BLOCK):
                block += stream.readline(HEAD)
                unpacked += len(block)
                self._check_ratio(unpacked, raw.tell())
                yield block
                if advance:
                    advance(raw.tell() - done)
                    done = raw.tell()

    def utf8(self) -> Iterator[bytes]:
        """`blocks`, in UTF-8."""
        decoder = None
        # Lines that end in CR alone, with perhaps an LF here and there inside a cell.
        old_mac = len(_LONE_CR.findall(self.start.encode())) * 4 > self.start.count("\n")
        for i, block in enumerate(self.blocks()):
            stated = self.encoding or self._wide or self._declared
            if not decoder and (stated or not block.isascii()):
                self.encoding = stated or self._guess(block)
                decoder = codecs.getincrementaldecoder(self.encoding)("replace")
            if decoder:
                text = decoder.decode(block)
                if "\ufffd" in text and "\ufffd".encode() not in block and not self.stray_bytes:
                    self.remark(f"bytes that are not {self.encoding} were replaced by \ufffd.")
                block = (text if i else text.lstrip("\ufeff")).encode(errors="replace")
            if b"\0" in block:
                if b"\0" * 16 in block:
                    raise self.error(f"part of the file is blanked out with zeros. {AGAIN}")
                block = block.replace(b"\0", b"")
            yield _LONE_CR.sub(b"\n", block) if old_mac else block
        if decoder and decoder.decode(b"", final=True) and not self.stray_bytes:
            raise self.error(f"the file ends in the middle of a character. {AGAIN}")

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A path to these bytes, for a library that takes nothing else."""
        if self.path:
            yield self.path
            return
        with TemporaryDirectory(prefix="tagshelf-") as folder:
            (path := Path(folder, "copy")).write_bytes(self.content())
            yield path

    def content(self) -> bytes:
        return self._whole(self.blocks())

    def text(self) -> str:
        return self._whole(self.utf8()).decode()

    def members(self) -> list["File"]:
        """The files inside, if this is an archive; otherwise itself."""
        if self.head.startswith(b"\x1f\x8b") and not self.gzipped:
            return replace(self, gzipped=True, remarks=[]).members()
        if not self.head.startswith(b"PK\x03\x04"):
            return [self]
        origin = self.path or self.content()
        with zipfile.ZipFile(origin if isinstance(origin, Path) else io.BytesIO(origin)) as archive:
            entries = archive.infolist()
        self._check_ratio(sum(e.file_size for e in entries), sum(e.compress_size for e in entries))
        names = sorted({entry.filename for entry in entries if not entry.is_dir()})
        if {"xl/workbook.xml", "content.xml"} & set(names):  # a spreadsheet
            return [self]
        if self.member:
            raise self.error("an archive inside an archive is not read. Unpack it first.")
        if len(names) > MAX_MEMBERS or any(entry.flag_bits & 1 for entry in entries):
            raise self.error(
                f"the archive has a password or over {MAX_MEMBERS:,} files. Unpack it first."
            )
        return [
            file
            for name in names
            if not re.search(r"(^|/)(__MACOSX/|\.[^./])", name)
            for file in File(f"{self.name}/{name}", origin, self.encoding, name).members()
        ]

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        with ExitStack() as stack:
            on_disk = isinstance(self.origin, Path)
            raw = stack.enter_context(
                self.origin.open("rb") if on_disk else io.BytesIO(self.origin)
            )
            stream = raw
            if self.member:
                stream = stack.enter_context(zipfile.ZipFile(raw).open(self.member))
            if self.gzipped:
                stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
            yield stream, raw

    def _whole(self, blocks: Iterator[bytes]) -> bytes:
        pieces: list[bytes] = []
        size = self.path.stat().st_size if self.path else 0
        while size <= MAX_DOCUMENT:
            if (block := next(blocks, None)) is None:
                return b"".join(pieces)
            pieces.append(block)
            size += 0 if self.path else len(block)
        raise self.error(
            f"this format may hold up to {MAX_DOCUMENT >> 20:,} MB. Split it into several."
        )

    def _check_ratio(self, unpacked: int, packed: int) -> None:
        if unpacked > max(ANY_RATIO, MAX_RATIO * packed):
            raise self.error(
                f"it unpacks to more than the limit of {MAX_RATIO} times its size. "
                "If you trust it, unpack it first."
            )

    @cached_property
    def _wide(self) -> str | None:
        """The encoding, if it is one in which even ASCII looks different."""
        if self.encoding and b"\0" in "a".encode(self.encoding):
            return self.encoding
        if self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        zeros = (self.head[0:8:2].count(0), self.head[1:8:2].count(0))
        return {(0, 4): "utf-16-le", (4, 0): "utf-16-be"}.get(zeros)

    @cached_property
    def _label(self) -> str:
        """The charset that the file names, or else its HTTP header."""
        own = re.match(r"""<.{0,400}?(?:encoding|charset)=["']?([\w-]+)""", self.start, re.S | re.I)
        return own[1] if own else self.charset or ""

    @cached_property
    def _declared(self) -> str | None:
        """Python's name for `_label`, unless programs give that label to text of any kind."""
        found = webencodings.lookup(self._label)
        if not found or found.name in _CARELESS or self.head.startswith(codecs.BOM_UTF8):
            return None
        return str(found.codec_info.name)

    def _guess(self, block: bytes) -> str:
        # Other encodings almost never form UTF-8 sequences, so a few stray bytes change nothing.
        whole = block.decode("utf-8", "ignore")
        size = len(whole.encode())
        if (size - len(whole)) * 4 >= len(block) - size:
            return "utf-8"
        if webencodings.lookup(self._label) == webencodings.lookup("latin1"):
            return "cp1252"
        from charset_normalizer import from_bytes

        found = from_bytes(block, cp_isolation=["cp1252"]).best()
        if found:
            if found.encoding == "cp1252":
                self.remark("read as Windows-1252. If letters look wrong, give --encoding.")
            return found.encoding
        if self.stray_bytes:
            return "utf-8"
        raise self.error(
            "the text is not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1251."
        )
