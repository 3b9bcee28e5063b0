"""Plain text, as one document."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from tagshelf.folksonomy.batch import Batch
from tagshelf.formats.records import Reading, from_records
from tagshelf.formats.source import STDIN, File

_SAMPLE = 50  # lines
_CELLS = re.compile(r'\S\t|\||[,;][^\W\d]|"[,;]"')  # prose has a space after its commas
_SENTENCE_END = re.compile(r"""[^\W\d][)"'”’»]*[.!?。！？।؟][)"'”’»]*(?:$|\s+\w+\s+\w+\s+\w)""")
_ADDRESS = re.compile(r"\w+://\S+")


def read(file: File, reading: Reading) -> Iterator[Batch]:
    file.format, file.stray_bytes = "text", True  # text from PDFs has them
    document = {"id": PurePath(file.name.removesuffix(".gz")).stem, "text": file.text()}
    return from_records([document], file, reading, personal=False)


def may_be_text(file: File, reading: Reading) -> bool:
    """A .txt in an archive is rather its README, and one that is downloaded an error page."""
    named = file.name == STDIN or (file.path and file.path.suffix.lower() == ".txt")
    return bool(named) and not reading.format and not reading.columns


def is_prose(file: File) -> bool:
    """Whether it is one line or has sentences, and nothing suggests a table or a list."""
    lines = [line for line in map(str.strip, file.start.splitlines()) if line][:_SAMPLE]
    rows = sum(bool(_CELLS.search(line) or _ADDRESS.fullmatch(line)) for line in lines)
    if rows * 2 >= len(lines):
        return False
    if len(lines) == 1:
        return True
    return any(map(_SENTENCE_END.search, lines)) and not any(_even(lines, s) for s in ",;\t")


def _even(lines: list[str], separator: str) -> bool:
    """Whether nearly all lines have the same number of cells, and several."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = Counter(map(len, rows))
    [(width, count)] = widths.most_common(1)
    return width > 1 and count >= 0.8 * widths.total()
