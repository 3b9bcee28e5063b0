"""Dewey Decimal numbers. Each digit is a level: 823.7 lies under 823, 82x and 8xx."""

import re
import unicodedata
from collections.abc import Iterable

from tagshelf.taxonomy.scheme import Category, Scheme, captions

# Slashes and primes mark where a number may be cut. A letter before it marks a local collection.
_NUMBER = re.compile(
    r"\[?(?:[a-z*]|ref|juv|ya|oversize)?\s?(\d{3})[/'′’]?(?:[.,]([\d/'′’]*)\.?)?"
    r"(?:[\[\]()\sa-z—]|--|$)",
    re.IGNORECASE,
)
_ZEROS_LOST = re.compile(r"(\d{1,2})[.,](0*[1-9]\d*)")  # a spreadsheet's 5.133
_BACKED_OFF = re.compile(r"(\d)xx|(\d\d)x", re.IGNORECASE)


class Dewey(Scheme):
    name = "ddc"
    title = "Dewey"
    default_depth = 2

    def parse(self, cell: str) -> Category | None:
        cell = unicodedata.normalize("NFKC", cell).strip()
        cell = "".join(str(int(c)) if c.isdecimal() else c for c in cell)
        if found := _BACKED_OFF.fullmatch(cell):
            digits = found[1] or found[2]
        elif found := _NUMBER.match(cell) or _ZEROS_LOST.fullmatch(cell):
            digits = found[1].zfill(3) + re.sub(r"\D", "", found[2] or "").rstrip("0")
        else:
            return None
        return tuple(digits[:length] for length in range(1, len(digits) + 1))

    def format(self, category: Category) -> str:
        digits = category[-1]
        return f"{digits[:3]}.{digits[3:]}" if len(digits) > 3 else digits.ljust(3, "x")

    def caption(self, category: Category) -> str:
        return captions("ddc").get(category[:2][-1]) or captions("ddc")[category[0]]

    def known(self) -> Iterable[Category]:
        return (tuple(dict.fromkeys([digits[0], digits])) for digits in captions("ddc"))
