"""XML, HTML and JSON as the readers need them: whole, bounded, and with nothing fetched."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tagshelf.formats.source import AGAIN, MAX_NESTING, File

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*>")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
FORBIDDEN = bytes(set(range(32)) - {9, 10, 13})  # in XML, yet common in catalogues


def refuse_entities(file: File, start: bytes) -> None:
    """Entities can blow a file up or pull others in, so none may be declared."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser, ParseError

    if b"<!ENTITY" not in start:
        return
    try:
        DefusedXMLParser().feed(_DECLARATION.sub(b"", start))
    except (DefusedXmlException, ParseError) as error:
        raise file.error(
            "it declares XML entities, which are never expanded. Export it without a DOCTYPE."
        ) from error


def elements(file: File, name: str) -> Iterator["Element"]:
    """Each element of this name in any namespace, forgotten once the next is asked for."""
    from xml.etree.ElementTree import ParseError, TreeBuilder, XMLParser

    # The tree is harvested as it grows: an event for each tag would cost more than the parsing.
    top = (builder := TreeBuilder()).start("", {})
    parser = XMLParser(target=builder)
    try:
        for i, block in enumerate(file.utf8()):
            block = (block if i else _DECLARATION.sub(b"", block)).translate(None, FORBIDDEN)
            if not len(top):
                if i:
                    raise file.error(f"its first megabytes hold no XML element. {AGAIN}")
                refuse_entities(file, block)
            for at in range(0, len(block), 1 << 13):
                parser.feed(block[at : at + (1 << 13)])
                yield from _harvest(file, top, name, True)
        parser.close()
        yield from _harvest(file, top, name, False)
    except ParseError as error:
        problem = f"the XML is cut short or damaged ({str(error).split(':')[0]}). {AGAIN}"
        raise file.error(problem, f"line {error.position[0]:,}") from error


def _harvest(file: File, parent: "Element", name: str, growing: bool) -> Iterator["Element"]:
    """The named elements that are whole. While a tree is `growing`, no last child need be."""
    spaced, depth, inside = "}" + name, 0, False
    while len(parent):
        if not inside:  # a named element keeps what it holds
            level = whole = parent[: len(parent) - growing]
            del parent[: len(whole)]
            for _ in range(depth, MAX_NESTING):
                if not (level := [child for e in level if len(e) for child in e[:]]):
                    break
            else:
                raise too_deep(file)
            (holder := parent.makeelement("", {})).extend(whole)
            tags = {element.tag for element in holder.iter()}
            named = {tag for tag in tags if tag == name or tag.endswith(spaced)}
            yield from (e for e in holder.iter(*named if len(named) == 1 else ()) if e.tag in named)
        if not growing:
            return
        parent, depth = parent[-1], depth + 1
        inside = inside or parent.tag == name or parent.tag.endswith(spaced)
        if depth > MAX_NESTING:
            raise too_deep(file)


def too_deep(file: File) -> Exception:
    return file.error(f"it is nested more than the limit of {MAX_NESTING} levels deep. {AGAIN}")


def load_json(file: File, text: str | None = None, line: int = 1) -> Any:
    """The file's JSON, or that of `text`, which starts on `line`. Numbers stay as written."""
    text = file.text() if text is None else text
    if "\\ud" in text or "\\uD" in text:  # half an emoji, where a site cut a title short
        text = _ESCAPES.sub(lambda found: "" if found[1] else found[0], text)
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise too_deep(file) from None
    except json.JSONDecodeError as error:
        around = text[: error.pos].rstrip()[-1:] + text[error.pos : error.pos + 200]
        found = (fault for sign, fault in _NOT_JSON.items() if re.match(sign, around, re.DOTALL))
        problem = f"the JSON is cut short or damaged ({error.msg}). {AGAIN}"
        if fault := next(found, None):
            problem = f"JSON allows no {fault}."
        raise file.error(problem, f"line {line + error.lineno - 1:,}") from error


# What people type that JavaScript would take, by the text from just before the error.
_NOT_JSON = {
    r"[\[\]{},:\"\w]?(?://|/\*|#)": "comments. Delete this one",
    r".?,\s*[\]}]": "trailing comma. Delete the last comma before the closing bracket",
    r"[\[{,:]'": "single quotes around text. Use double ones",
}
_JSON = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def strings(value: Any) -> list[str]:
    """Every text in a JSON value, be it one, a list, or an object standing in for a list."""
    if isinstance(value, str):
        return [value]
    inner: Iterable[Any] = value.values() if isinstance(value, dict) else value
    return (
        [text for item in inner for text in strings(item)] if isinstance(value, dict | list) else []
    )


def pick(value: Any, paths: str) -> list[str]:
    """The texts at the first of `paths` that has any: `tags.name|tags` tries two."""
    for path in paths.split("|"):
        found = [value]
        for name in path.split("."):
            members = (item.get(name) for item in found if isinstance(item, dict))
            found = [item for m in members for item in (m if isinstance(m, list) else [m])]
        if texts := [text for text in found if isinstance(text, str) and text.strip()]:
            return texts
    return []


def person(value: Any) -> str:
    """A name that is given as text, as an object with the whole of it, or as CSL's parts."""
    if isinstance(value, str):
        return value
    family = " ".join(pick(value, "non-dropping-particle") + pick(value, "family"))
    return ", ".join(pick(value, "literal|name") or filter(None, [family, *pick(value, "given")]))
