"""The taxonomy, to search and to browse. It grows as a person creates categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tagshelf.core.errors import InputError
from tagshelf.folksonomy.collection import Collection
from tagshelf.taxonomy import Category, Paths, Vocabulary

MOST_FOUND = 40
MOST_UNFOLDED = 60  # categories; a larger tree is browsed a level at a time
LONGEST_CELL = 500


class Label(NamedTuple):
    """A category as people read it."""

    cell: str
    code: str  # a class number, if it has one
    caption: str
    above: str  # the captions of its ancestors

    def __str__(self) -> str:
        return f"{self.code} {self.caption}" if self.code else self.caption


class Entry(NamedTuple):
    label: Label
    size: int = 0  # resources at it or below
    hint: str = ""
    indent: int = 0
    folded: bool = False  # it has children that are not listed
    new: bool = False


class Tree:
    def __init__(self, collection: Collection) -> None:
        self.scheme, self.depth = collection.scheme, collection.depth
        filed = collection.categories["category"].value_counts()
        self._filed = Counter({tuple(path): size for path, size in filed.rows()})
        self._known = {path[: self.depth] for path in self.scheme.known()}
        self._texts: dict[Category, str] = {}

    def label(self, path: Category) -> Label:
        scheme, cell = self.scheme, self.scheme.format(path)
        code = "" if isinstance(scheme, Paths) else cell
        if isinstance(scheme, Vocabulary):
            code = scheme.concepts[cell].get("notation") or ""
        caption = scheme.caption(path)
        above = dict.fromkeys(scheme.caption(path[:n]) for n in range(1, len(path)))
        return Label(cell, code, caption, " › ".join(name for name in above if name != caption))

    def named(self, cell: str) -> Label:
        path = self.scheme.parse(cell)
        return self.label(path) if path else Label(cell, "", cell, "")

    def cell(self, typed: str) -> str:
        """The cell to store for what a person chose or typed."""
        if len(typed) > LONGEST_CELL:
            raise InputError(f"A category may have {LONGEST_CELL} characters at most.")
        if not (path := self.scheme.parse(typed)):
            raise InputError(f"{typed!r} is no category in {self.scheme.title}. Search for one.")
        return self.scheme.format(path)

    def browse(self, under: str, chosen: Iterable[str], hints: Mapping[str, str]) -> list[Entry]:
        """The branch of the cell `under`, or the whole tree: all of it, or its first level."""
        sizes, root = self._sizes(chosen), (self.scheme.parse(under) or () if under else ())
        branch = sorted(path for path in sizes if path[: len(root)] == root)
        levels = len(root) + 1 if len(branch) > MOST_UNFOLDED else None
        parents = {path[:-1] for path in branch}
        return [
            self._entry(path, sizes, hints)._replace(
                indent=len(path) - max(len(root), 1), folded=len(path) == levels and path in parents
            )
            for path in branch
            if path == path[:levels]
        ]

    def search(self, typed: str, chosen: Iterable[str], hints: Mapping[str, str]) -> list[Entry]:
        """The categories that have every word, best first, and the one that `typed` would make."""
        sizes, words = self._sizes(chosen), _plain(typed).split()
        exact = self._spelled(typed, sizes)

        def rank(path: Category) -> tuple[int, int, Category] | None:
            own = self._text(path)
            wider = own + "".join(self._text(path[:n]) for n in range(1, len(path)))
            wider += _plain(hints.get(self.scheme.format(path), "")) if hints else ""
            tests = (
                path == exact,
                all(f" {word}" in own for word in words),
                all(f" {word}" in wider for word in words),
                all(word in own for word in words),
            )
            return (tests.index(True), -sizes[path], path) if any(tests) else None

        ranked = sorted(filter(None, map(rank, sizes)))[:MOST_FOUND] if words or exact else []
        found = [self._entry(path, sizes, hints) for *_, path in ranked]
        if exact and exact not in sizes:
            # Part of a name is likelier meant to find it; a class number is meant as it is.
            creates = isinstance(self.scheme, Paths)
            found.insert(len(found) * creates, Entry(self.label(exact), new=creates))
        return found

    def _spelled(self, typed: str, sizes: Mapping[Category, int]) -> Category | None:
        """The typed path, with the names that exist in their own upper and lower case."""
        path = self.scheme.parse(typed[:LONGEST_CELL])
        if not path or not isinstance(self.scheme, Paths):
            return path
        same = [
            known
            for known in sizes
            if list(map(str.casefold, known)) == list(map(str.casefold, path[: len(known)]))
        ]
        start = max(same, key=lambda known: (len(known), known == path[: len(known)]), default=())
        return (*start, *path[len(start) :])

    def _sizes(self, chosen: Iterable[str]) -> dict[Category, int]:
        own = self._filed.copy()
        for cell, size in Counter(chosen).items():
            own[(self.scheme.parse(cell) or ())[: self.depth]] += size
        sizes: dict[Category, int] = {}
        for path in self._known | own.keys():
            for n in range(1, len(path) + 1):
                sizes[path[:n]] = sizes.get(path[:n], 0) + own[path]
        return sizes

    def _entry(
        self, path: Category, sizes: Mapping[Category, int], hints: Mapping[str, str]
    ) -> Entry:
        label = self.label(path)
        return Entry(label, sizes[path], hints.get(label.cell, ""))

    def _text(self, path: Category) -> str:
        if path not in self._texts:
            self._texts[path] = _plain(str(self.label(path)))
        return self._texts[path]


def _plain(text: str) -> str:
    """Each word after a space, without case or accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " " + re.sub(r"[\s/,;:()\"-]+", " ", bare)
