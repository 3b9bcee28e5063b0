"""Library of Congress call numbers. The levels are class, subclass and number: P, PR, PR6019."""

import re
from collections.abc import Iterable

from tagshelf.taxonomy.scheme import Category, Scheme, captions

_CALL_NUMBER = re.compile(r"\[?([A-Z]{1,3})(?:[\s-]?(\d{1,4})(?![\d/])|\]?$)")


class LCC(Scheme):
    name = "lcc"
    title = "LCC"
    default_depth = 2

    def parse(self, cell: str) -> Category | None:
        found = _CALL_NUMBER.match(cell.strip().upper())
        # Law has a subclass for every jurisdiction, too many to list.
        if not found or not (found[1] in captions("lcc") or found[1].startswith("K")):
            return None
        letters, number = found.groups()
        if not number and letters not in captions("lcc") and letters not in cell:
            return None  # a word, as in "Kit"
        if len(letters) == 1:  # E and F have no subclasses, and P123 is filed under P itself
            return (letters,)
        return (letters[0], letters, *([f"{letters}{int(number)}"] if number else []))

    def format(self, category: Category) -> str:
        return category[-1]

    def caption(self, category: Category) -> str:
        letters = category[:2][-1]
        return (
            captions("lcc").get(letters)
            or captions("lcc").get(letters[:2])
            or captions("lcc")[letters[0]]
        )

    def known(self) -> Iterable[Category]:
        return (category for letters in captions("lcc") if (category := self.parse(letters)))
