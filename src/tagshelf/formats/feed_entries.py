"""What the items of RSS and Atom say, with Dublin Core, iTunes and Media RSS.

Where elements compete or a type is unstated, the choice is mostly feedparser's, as tests check.
"""

import base64
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from html import escape
from html.entities import entitydefs

from tagshelf.core.html import html_text
from tagshelf.formats.feed_dates import seconds
from tagshelf.formats.loose_xml import Node, nodes, resolved
from tagshelf.formats.source import File

_PREFIXES = {
    "http://www.w3.org/2005/atom": "",
    "http://purl.org/atom/ns#": "",
    "http://purl.org/rss/1.0/": "",
    "http://purl.org/rss/1.0/modules/rss091#": "",
    "http://my.netscape.com/rdf/simple/0.9/": "",
    "http://backend.userland.com/rss": "",
    "http://backend.userland.com/rss2": "",
    "http://blogs.law.harvard.edu/tech/rss": "",
    "http://purl.org/rss/1.0/modules/content/": "content:",
    "http://purl.org/dc/elements/1.1/": "dc:",
    "http://purl.org/dc/terms/": "dcterms:",
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes:",
    "http://example.com/dtds/podcast-1.0.dtd": "itunes:",  # from Apple's first specification
    "http://search.yahoo.com/mrss": "media:",
    "http://search.yahoo.com/mrss/": "media:",
    "http://www.w3.org/1999/xhtml": "xhtml:",
}
_PLAIN, _HTML, _XHTML = "text/plain", "text/html", "application/xhtml+xml"
_TYPES = {"text": _PLAIN, "plain": _PLAIN, "html": _HTML, "xhtml": _XHTML}
_HTML_TAGS = frozenset(
    re.findall(
        r"\w+",
        """a abbr acronym address area article aside audio b big blockquote br button canvas caption
        center cite code col colgroup dd del details dfn dialog dir div dl dt em fieldset figcaption
        figure font footer form h1 h2 h3 h4 h5 h6 header hr i img input ins kbd label legend li map
        menu meter nav noscript ol optgroup option output p pre progress q s samp section select
        small source span strike strong sub sup table tbody td textarea tfoot th thead time tr tt u
        ul var video""",
    )
)
_OUTER_DIV = re.compile(r"(?s)\A<div\b[^<>]*>(.*)</div>\Z")
_WINDOWS = {n: bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(0x80, 0xA0)}
_CONTROLS, _AS_UTF8 = re.compile("[\x80-\x9f]"), re.compile("[\xc2-\xf4][\x80-\xbf]")


def read_entries(file: File, text: str) -> Iterator["Entry"]:
    """The items, and last what the feed says of itself."""
    root = re.search(r"<(?:[\w.-]+:)?(rss|feed|rdf)\b", text, re.IGNORECASE)
    atom = bool(root and root[1].lower() == "feed")
    return (Entry(node, atom) for node in nodes(file, text, ("item", "entry"), _PREFIXES))


class Entry:
    id: str | None = None
    link: str | None = None
    title: str | None = None
    author: str | None = None
    content: str | None = None
    _published: int | None = None
    _updated: int | None = None
    _titled = _nested = False

    def __init__(self, item: Node, atom: bool) -> None:
        self._atom, self.id = atom, item.attributes.get("rdf:about")
        self._tags: dict[tuple[str, str | None], None] = {}  # each with its scheme
        self.enclosures: list[dict[str, str]] = []
        self._summaries: list[str] = []
        self._captions: list[str] = []  # of pictures, or all that a video's item says
        self._read(item)
        # A second summary, as podcasts have, is the longer one.
        self.summary, second, *_ = *(self._summaries or self._captions), None, None
        self.content = self.content or second
        self.tags = [tag for tag, _ in self._tags]
        del self._tags, self._summaries, self._captions  # a long feed's entries wait together

    @property
    def time(self) -> int | None:
        return self._updated if self._published is None else self._published

    def _read(self, item: Node) -> None:
        """Wrappers such as <media:group> are looked into."""
        waiting = [iter(item.children)]
        while waiting:
            for node in waiting[-1]:
                if reader := _READERS.get(node.name):
                    reader(self, node)
                elif node.children and node.name not in _OF_OTHERS:
                    waiting.append(iter(node.children))
                    break
            else:
                waiting.pop()
            self._nested = len(waiting) > 1

    def _id(self, node: Node) -> None:
        if self._nested and self.id:
            return
        self.id = _text(node)
        if node.attributes.get("ispermalink", "true") == "true":
            self.id = self.id and resolved(node.base, self.id)
            self.link = self.id if self.link is None else self.link

    def _link(self, node: Node) -> None:
        given = node.attributes
        kept = self.link if self._nested else None  # a wrapper's link is not the item's
        if (address := _address(given)) is None:
            link = (link := _text(node)) and resolved(node.base, link)
            if "&" in link:  # escaped twice, or a query that was taken for an entity
                link = re.sub(r"&(\w+);", r"&\1", link.replace("&amp;", "&"))
            self.link = kept or link or self.link
        elif (relation := given.get("rel", "alternate").lower()) == "enclosure":
            self._attach(resolved(node.base, address), node)
        elif relation == "alternate" and _type(node, _HTML) in (_HTML, _XHTML):
            self.link = kept or resolved(node.base, address)

    def _enclosure(self, node: Node) -> None:
        self._attach(_address(node.attributes) or "", node)

    def _attach(self, address: str, node: Node) -> None:
        self.enclosures.append({"href": address, "type": _type(node, "")})

    def _title(self, node: Node) -> None:
        if not self._titled:
            self.title = self._words(node, _PLAIN)
            self._titled = bool(self.title) and node.name != "media:title" and not self._nested

    def _summary(self, node: Node) -> None:
        if words := self._words(node, _HTML if "description" in node.name else _PLAIN):
            (self._captions if node.name == "media:description" else self._summaries).append(words)

    def _content(self, node: Node) -> None:
        self.content = self.content or self._words(node, _CONTENT_TYPES.get(node.name, _PLAIN))

    def _author(self, node: Node) -> None:
        if self._nested and self.author:
            return
        if not node.children:
            self.author = _text(node)
            return
        parts = {child.name.removeprefix("itunes:"): child.text() for child in node.children}
        name, email = parts.get("name"), parts.get("email")
        self.author = f"{name} ({email})" if name and email else name or email
        if not self.author and (node.text() or "a" in parts):  # a byline in HTML
            self.author = self._words(node, _HTML)

    def _category(self, node: Node) -> None:
        given, text = node.attributes, _text(node)
        if not given and node.name != "media:category":
            self._tags[text, None] = None
            return
        term, scheme = given.get("term"), given.get("scheme", given.get("domain"))
        scheme = scheme or ("media" if node.name == "media:category" else None)
        self._tags[term or text or given.get("label", ""), scheme] = None
        if term and text:
            self._tags[text, None] = None

    def _itunes_category(self, node: Node) -> None:
        for category in node, *node.children:
            self._tags[category.attributes.get("text") or _text(category), "itunes"] = None

    def _keywords(self, node: Node) -> None:
        scheme = "itunes" if node.name == "itunes:keywords" else None
        self._tags |= {(word.strip(), scheme): None for word in _text(node).split(",")}

    def _publication(self, node: Node) -> None:
        self._published = seconds(node.text())

    def _update(self, node: Node) -> None:
        self._updated = seconds(node.text())

    def _words(self, node: Node, usual: str) -> str:
        """As plain text, whether the element holds that, escaped HTML, or elements."""
        kind = _type(node, usual)
        if kind == _XHTML:
            return html_text(_mended(_OUTER_DIV.sub(r"\1", node.markup().strip()).strip()))
        text, has_tags = _mixed(node) if node.span else (node.text(), False)
        if node.attributes and (
            node.attributes.get("mode") == "base64" or not re.search("^text/|[+/]xml$", kind)
        ):
            with suppress(ValueError):
                text = base64.decodebytes(text.encode()).decode()
        plain = kind == _PLAIN and not has_tags and (self._atom or not _looks_like_html(text))
        return _mended(text) if plain else html_text(_mended(text))


_READERS: dict[str, Callable[[Entry, Node], None]] = {
    name: reader
    for reader, names in {
        Entry._id: "guid id",
        Entry._link: "link",
        Entry._enclosure: "enclosure",
        Entry._title: "title dc:title media:title",
        Entry._summary: "description dc:description media:description summary itunes:summary "
        "abstract",
        Entry._content: "content content:encoded fullitem body xhtml:body",
        Entry._author: "author dc:creator dc:author itunes:author managingeditor",
        Entry._category: "category keywords dc:subject media:category",
        Entry._itunes_category: "itunes:category",
        Entry._keywords: "tags itunes:keywords media:keywords",
        Entry._publication: "pubdate published issued dcterms:issued",
        Entry._update: "updated modified lastbuilddate dc:date dcterms:modified",
    }.items()
    for name in names.split()
}
_CONTENT_TYPES = {"content:encoded": _HTML, "fullitem": _HTML, "body": _XHTML, "xhtml:body": _XHTML}
# What these hold is not about the item.
_OF_OTHERS = {"source", "image", "textinput", "contributor", "rights", "copyright", "subtitle"}


def _type(node: Node, usual: str) -> str:
    kind = node.attributes.get("type", usual).lower()
    return _TYPES.get(kind, kind)


def _address(given: Mapping[str, str]) -> str | None:
    return given.get("url") or given.get("uri") or given.get("href")


def _text(node: Node) -> str:
    return _mended(node.text())


def _mended(text: str) -> str:
    """Undo UTF-8 and Windows-1252 that the site read as Latin-1."""
    if text.isascii():
        return text
    if _AS_UTF8.search(text):
        with suppress(UnicodeError):
            text = text.encode("latin-1").decode()
    return text.translate(_WINDOWS) if _CONTROLS.search(text) else text


def _mixed(node: Node) -> tuple[str, bool]:
    """Elements where text belongs, as HTML; and whether there are any but a wrapping <div>."""
    pieces, has_tags = [], False
    for piece, is_tag in node.pieces():
        if not is_tag:
            pieces.append(escape(piece, False) if has_tags else piece)
        elif has_tags := has_tags or not re.match(r"</?div\b", piece):
            pieces.append(piece)
    return "".join(pieces).strip(), has_tags


def _looks_like_html(text: str) -> bool:
    """RSS does not say whether a title is HTML. It is if it has HTML's marks, and no others."""
    return (
        ("</" in text or "&" in text)
        and bool(re.search(r"</\w+>|&#?\w+;", text))
        and all(tag.lower() in _HTML_TAGS for tag in re.findall(r"</?(\w+)", text))
        and all(name in entitydefs for name in re.findall(r"&(\w+);", text))
    )
