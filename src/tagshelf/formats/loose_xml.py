"""XML as feeds write it, with HTML's entities, a bare & or <, and tags that are never closed.

It is scanned, in linear time. A strict parser stops at such a fault, and libxml2's recovery takes
each end tag for that of the innermost element, so that one `<br>` swallows the fields after it.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from html.entities import html5
from urllib.parse import urljoin

from tagshelf.formats.markup import FORBIDDEN, refuse_entities
from tagshelf.formats.source import AGAIN, File

LONGEST_BASE = 2_000  # characters; a longer one is ignored, as each link would repeat it
DEEPEST = 2  # records around a record; one further in is mere content, or all would read it again
_NAME = r"[^\W\d][\w.:-]*+"
# A quote that is never closed must not swallow the tags after it.
_VALUE = "|".join(rf"{q}[^{q}<]*+{q}|{q}(?:[^{q}<]++|<(?!/))*+{q}(?=[\s/>])" for q in "\"'")
_ATTRIBUTES = rf"(?:[^<>=]++|=\s*+(?:{_VALUE})|=)*+"
_CDATA = r"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+(?:\]\]>)?"
_ASIDE = r"<!--.*?(?:-->|\Z)|<\?[^<>]*+>"
_CHARACTERS = re.compile(rf"(?:[^<]++|{_CDATA})*+")
# An element that holds only text is one token, as most are.
_TOKEN = re.compile(
    rf"<({_NAME})({_ATTRIBUTES})(?:>(?:(?<!/>)({_CHARACTERS.pattern})</\1>)?)?"
    rf"|</({_NAME})\s*+>|{_CDATA}|{_ASIDE}",
    re.DOTALL,
)
_MARKUP = re.compile(rf"({_CDATA}|{_ASIDE}|</?{_NAME}{_ATTRIBUTES}>?)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*))""")
_REFERENCE = re.compile(r"&(?:#0*(\d{1,7})|#x0*([\da-fA-F]{1,6})|(\w++));")
_PREFIX = re.compile(r"\A(</?)[\w.-]+:")
_SLASHES = re.compile(r"\A([A-Za-z][\w+.-]*://)/+")
_END = re.compile(r"</(\w+:)?(rss|feed|RDF)\s*>")
_NONE: Mapping[str, str] = {}


@dataclass(slots=True)
class Node:
    name: str  # in lower case, with the usual prefix of its namespace
    attributes: Mapping[str, str]
    base: str  # by xml:base
    source: str  # `source[span]` is the content as written, which is cut out only if it is needed
    span: slice | None = None
    children: Sequence["Node"] = ()

    def text(self) -> str:
        """Its own characters, without those of its children."""
        if self.span is None and "<" not in self.source:
            return _characters(self.source).strip()
        own: list[str] = []
        starts: dict[str, int] = {}  # how much there was when each tag opened
        for piece, is_tag in self.pieces():
            if not is_tag:
                own.append(piece)
            elif piece.startswith("</"):
                del own[starts.pop(piece[2:-1].strip(), len(own)) :]
            elif not piece.endswith("/>"):
                starts.setdefault(piece[1:-1].split()[0], len(own))
        return "".join(own).strip()

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """Its characters and its children's tags, less their prefixes; and which are the tags."""
        for i, piece in enumerate(_MARKUP.split(self.source[self.span or slice(None)])):
            if piece.startswith("<![CDATA["):
                yield piece[9:].removesuffix("]]>"), False
            elif not (i % 2 and piece.endswith(">")):
                yield _characters(piece), False
            elif piece[1] not in "!?":
                yield _PREFIX.sub(r"\1", piece), True

    def markup(self) -> str:
        return "".join(piece if is_tag else escape(piece, False) for piece, is_tag in self.pieces())


def nodes(
    file: File, text: str, records: Collection[str], prefixes: Mapping[str, str]
) -> Iterator[Node]:
    """Each of the `records` as it ends, taken out of its parent, and then all the rest.

    Those must have both their tags. Any other element that is never closed ends at the next tag.
    `prefixes` are the usual ones by namespace, with colons; in any other, a name stays as written.
    """
    text = _prepared(file, text)
    names = _Names(prefixes)
    attributes_of = lru_cache(4096)(_attributes)  # types and categories repeat
    found: list[Node] = []  # the open elements, each followed by its children so far
    # Of each open one: its tag, where its children and content begin, and the scope around it.
    above: list[tuple[str, Node, int, int, str, str]] = []
    opened: Counter[str] = Counter()  # by tag
    depth = 0  # open records
    base = space = ""
    for token in _TOKEN.finditer(text):
        tag, written, leaf, end = token.groups()
        if tag:
            if leaf is None and token[0][-1] != ">":  # a bare < in a text
                continue
            attributes, own_base, own_space = _NONE, base, space
            if written:
                attributes = attributes_of(written)
                if "xml" in written:
                    own_space = names.declare(attributes, space)
                    own_base = resolved(base, attributes.get("xml:base", ""))
                    own_base = own_base if len(own_base) <= LONGEST_BASE else base
            found.append(node := Node(names[own_space, tag], attributes, own_base, leaf or ""))
            if leaf is None and written[-1:] != "/":
                above.append((tag := tag.lower(), node, len(found), token.end(), base, space))
                opened[tag] += 1
                depth += node.name in records
                base, space = own_base, own_space
                continue
        elif not end:
            continue
        elif opened[end := end.lower()]:
            while tag != end:
                tag, node, first, start, base, space = above.pop()
                opened[tag] -= 1
                depth -= node.name in records
                if tag != end and (characters := _CHARACTERS.match(text, start)):
                    node.source = characters[0]
                # Inside a record, such a tag may be a mere word of its text.
                if tag != end and node.name in records and not depth:
                    raise _damage(file, f"<{tag}> is never closed", text[:start])
            node.source, node.span, node.children = text, slice(start, token.start()), found[first:]
            del found[first:]
        elif names[space, end] in records:
            raise _damage(file, f"</{end}> closes nothing", text[: token.start()])
        else:
            continue
        if node.name in records and depth <= DEEPEST:
            yield found.pop()
    # Servers add warnings and counters around a feed, and those need not be closed.
    unended = (above or not found) and not _END.search(text[-4096:])
    if unended or depth:
        raise _damage(file, "it has no end", text)
    yield Node("", _NONE, "", "", children=found)


def resolved(base: str, link: str) -> str:
    """The link as an address, or "" if it cannot be one."""
    if ":///" in link:
        link = _SLASHES.sub(r"\1", link)
    try:
        return urljoin(base, link) if base else link
    except ValueError:
        return ""


class _Names(dict[tuple[str, str], str]):
    """The name for a default namespace's usual prefix and a tag as written."""

    def __init__(self, usual: Mapping[str, str]) -> None:
        self._usual = usual
        self._declared: dict[str, str] = {}  # a prefix keeps its meaning until it is given another

    def declare(self, attributes: Mapping[str, str], space: str) -> str:
        """Note an element's namespaces, and give the usual prefix of its default one."""
        for key, value in attributes.items():
            if key == "xmlns":
                space = self._usual.get(value.lower(), "")
            elif key.startswith("xmlns:"):
                usual = self._usual.get(value.lower(), f"{key[6:]}:")
                if self._declared.get(key[6:]) != usual:
                    self._declared[key[6:]] = usual
                    self.clear()
        return space

    def __missing__(self, key: tuple[str, str]) -> str:
        prefix, colon, local = key[1].lower().rpartition(":")
        self[key] = name = (self._declared.get(prefix, f"{prefix}:") if colon else key[0]) + local
        return name


def _prepared(file: File, text: str) -> str:
    refuse_entities(file, content := text.encode().translate(None, FORBIDDEN))
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode()


def _attributes(written: str) -> Mapping[str, str]:
    pairs = _ATTRIBUTE.findall(written.removesuffix("/").replace("\n", " ").replace("\t", " "))
    return {
        key.lower(): _characters(double or single or bare) for key, double, single, bare in pairs
    }


def _characters(text: str) -> str:
    """With XML's and HTML's references replaced. Any other & stands for itself, as in R&D."""
    if "&" not in text:
        return text
    # Escaped HTML is full of these three, and none of them can complete another reference.
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
    return _REFERENCE.sub(_character, text)


def _character(found: re.Match[str]) -> str:
    if found[3]:
        return html5.get(f"{found[3]};", found[0])
    number = int(found[1]) if found[1] else int(found[2], 16)
    return chr(number) if 0 < number < 0xD800 or 0xDFFF < number < 0x110000 else ""


def _damage(file: File, problem: str, before: str) -> Exception:
    line = before.count("\n") + 1
    return file.error(f"the feed is cut short or damaged ({problem}). {AGAIN}", f"line {line:,}")
