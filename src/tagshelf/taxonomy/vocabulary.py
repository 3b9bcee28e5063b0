"""A scheme that a file defines, such as a SKOS thesaurus."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NotRequired, TypedDict

from tagshelf.taxonomy.scheme import Category, Paths, Scheme


class Concept(TypedDict):
    labels: dict[str, str]  # by language; "" where none is stated
    notation: NotRequired[str | None]
    broader: NotRequired[list[str]]


class Vocabulary(Scheme):
    """Concepts by URI. A cell may name one by its URI, its notation, a label or a path of those."""

    name = "vocabulary"
    title = "the vocabulary"

    def __init__(self, concepts: Mapping[str, Concept], language: str = "en") -> None:
        self.concepts = dict(sorted(concepts.items()))
        self.language = language

    def parse(self, cell: str) -> Category | None:
        cell = cell.strip().removeprefix("<").removesuffix(">")
        uri = cell if cell in self.concepts else self._names.get(cell.casefold())
        if uri is None:
            return self._by_path(cell)
        # Of several broader concepts the first counts, which makes a tree; a cycle ends the path.
        path = {uri: None}
        while parents := self.concepts[uri].get("broader"):
            uri = min((p for p in parents if p in self.concepts and p not in path), default="")
            if not uri:
                break
            path[uri] = None
        return tuple(reversed(path))

    def format(self, category: Category) -> str:
        return category[-1]

    def caption(self, category: Category, language: str | None = None) -> str:
        labels = self.concepts[category[-1]]["labels"]
        preferred = labels.get(language or self.language) or labels.get(self.language)
        return preferred or (labels[min(labels)] if labels else category[-1])

    def known(self) -> Iterable[Category]:
        return (category for uri in self.concepts if (category := self.parse(uri)))

    def state(self) -> dict[str, Any]:
        return {"concepts": self.concepts, "language": self.language}

    def _by_path(self, cell: str) -> Category | None:
        """As bookmark folders name a concept."""
        uris = tuple(self._names.get(name.casefold()) for name in Paths().parse(cell) or ())
        path = self.parse(uris[-1]) if uris and uris[-1] else None
        return path if path and path[-len(uris) :] == uris else None

    @cached_property
    def _names(self) -> dict[str, str | None]:
        """Notations and labels to URIs. A name that two concepts share names neither."""
        names: dict[str, str | None] = {}
        for uri, concept in self.concepts.items():
            for name in filter(None, [concept.get("notation"), *concept["labels"].values()]):
                names[name.casefold()] = uri if names.get(name.casefold(), uri) == uri else None
        return names
