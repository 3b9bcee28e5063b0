"""The formats, and how each is told from its first bytes. To add one: a module and a line here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from tagshelf.core.errors import InputError
from tagshelf.folksonomy.batch import Batch
from tagshelf.formats.decisions import REVIEW_FILE, SQLITE
from tagshelf.formats.records import Reading
from tagshelf.formats.source import File
from tagshelf.formats.tables.containers import CONTAINERS
from tagshelf.formats.tables.layouts import LAYOUTS


@dataclass(frozen=True)
class Format:
    name: str
    reader: str  # "module.function" in `readers`, imported on first use
    sign: str | bytes  # a pattern for the start of the file's text, or of its bytes
    kind: str | None = None  # of resource, as `Collection.kind` names it
    may_be_empty: bool = False

    def fits(self, file: File) -> bool:
        if isinstance(self.sign, bytes):
            return bool(re.match(self.sign, file.head, re.DOTALL))
        return bool(re.match(self.sign, file.start, re.DOTALL | re.IGNORECASE))

    def read(self, file: File, reading: Reading) -> Iterator[Batch]:
        module, function = self.reader.rsplit(".", 1)
        yield from getattr(import_module(f"tagshelf.formats.readers.{module}"), function)(
            file, reading
        )


def _json(opening: str, *members: str) -> str:
    """The sign of JSON that opens so, and has these members: each a name, a colon and a start."""
    pairs = (member.partition(":") for member in members)
    return opening + "".join(rf'(?=.*"(?:{name})"\s*:\s*(?:{value}))' for name, _, value in pairs)


_OBJECT, _OBJECTS = r"\{", r"\[\s*\{"
_ROOT = r"(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>|\s)*+<(?:[\w.-]+:)?"
# Free text, but no CSV: there a quote would stay open until the record's own lines.
_PREAMBLE = r'(?>(?:%[^\r\n]*\s+)+|(?:[^\r\n"]++|"[^\r\n"]*+")*+[\r\n]\s*){0,50}?'
_ISO_2709 = rb"(?:\xef\xbb\xbf|\s)*[\d ]{5}[^\n]{19}(?:\w{3}\d{9})+\x1e"
_MARCXML = r"(?=<).*<(?:\w+:)?(?:leader|datafield|collection [^<>]*MARC)"
_NETSCAPE = (  # an ordinary page may also have links in a definition list
    r"(?=<)(?:.*?<!DOCTYPE NETSCAPE|.*?<DT>\s*<[^<>]*\sADD_DATE=|(?!.*<html).*?<DT>\s*<(?:A|H3)\b)"
)
_POCKET = r"<.*(?:<title>Pocket Export|\stime_added=)"
_VOCABULARY = (
    r"(?:#[^\n]*\n|\s)*+(?:@prefix|@base|PREFIX|BASE)\s+\S*\s*<"
    r"|<\w+:[^\s<>]+>[ \t]+[^\s]|uri[,;\t](?:notation|label)"
    rf"|{_ROOT}RDF\b.*skos/core"
)
_ANNIF = (  # one line with bare addresses may be a title above a table, so two must have them
    r"[^\t\n]*\t(?: *<\w+:[^\s<>]+>)+[ \t]*(?:[\r\n]|$)"
    r"|(?:[^\t\n]*\t(?: *https?://\S++)+\s*?(?:[\r\n]\s*|\Z)|\Z){2}"
)
_ANNIF_JSON = (
    r'\[?\s*\{(?!.*"(?:resource|url|tags|category)"\s*:)(?=.*"text"\s*:)'
    r'.*"(?:subjects"\s*:\s*\[\s*\{\s*"(?:uri|label)"|document_id".*"metadata"\s*:\s*\{)'
)
_JSON_EXPORTS = {
    "firefox": _json(_OBJECT, 'type:"text/x-moz-place-container'),
    "chrome": _json(_OBJECT, r"roots:\{", r"bookmark_bar|other:\{"),
    "karakeep": _json(_OBJECT, r"bookmarks:\[", "createdAt", r"content:\{"),
    "linkwarden": _json(_OBJECT, r"collections:\[", r"links:\["),
    "linkding": _json(_OBJECT, r"results:\[", "url", "tag_names"),
    "miniflux": _json(_OBJECT, "total", r"entries:\[", "feed|feed_id"),
    "freshrss": _json(_OBJECT, r"items:\[", r"canonical|alternate:\["),
}
_CSL = "|".join(
    [
        _json(_OBJECTS, "type", "date-parts|family|container-title|citation-key"),
        _json(_OBJECTS, 'type:"(?:article-|paper-conference)'),
    ]
)

# The first that fits is taken.
FORMATS = [
    Format("marc", "marc.read", _ISO_2709, "books"),
    Format("mrk", "marc.read", r"=(?:LDR|00\d)  ", "books"),
    Format("zotero", "zotero.read", rf"{_ROOT}RDF\b[^>]*zotero\.org/namespaces/export", "papers"),
    Format("feed", "feeds.read", rf"{_ROOT}(?:rss|feed|RDF\b.*<(?:\w+:)?channel)\b", "links", True),
    Format("vocabulary", "vocabularies.refuse", _VOCABULARY),
    Format("pinboard", "pinboard.read", rf"{_ROOT}posts\b", "links"),
    Format("netscape", "netscape.read", _NETSCAPE, "links"),
    Format("marcxml", "marc.read", _MARCXML, "books"),
    Format("pocket", "netscape.read_pocket", _POCKET, "links"),
    Format(
        "feed", "feeds.read", _json(_OBJECT, r'version:"https?:[\\/]+jsonfeed\.'), "links", True
    ),
    Format("pinboard", "pinboard.read", _json(_OBJECTS, "href", "extended|toread"), "links"),
    Format("pinboard", "pinboard.read", _json(_OBJECTS, "u", "d", "t"), "links"),
    Format("librarything", "librarything.read", _json(r'\{\s*"\d+"\s*:\s*\{', "books_id"), "books"),
    *(Format(name, "json_exports.read", sign, "links") for name, sign in _JSON_EXPORTS.items()),
    Format("firefox", "json_exports.refuse_packed", b"mozLz40\0", "links"),
    Format("csl", "json_exports.read", _CSL, "papers"),
    Format("annif", "annif.read_json", _ANNIF_JSON),
    Format("ris", "ris.read", rf"{_PREAMBLE}TY  ?- ", "papers"),
    Format("bibtex", "bibtex.read", rf"{_PREAMBLE}@\w+ *[{{(]", "papers"),
    Format("annif", "annif.read", _ANNIF),
    Format("review", "review.read", REVIEW_FILE, may_be_empty=True),
    Format("calibre", "calibre.read", SQLITE, "books"),
    Format("text", "text.read", r"(?!)"),  # by name, or where the table reader finds only prose
    Format("table", "table.read", r""),
]
_FOLDER = Format("annif", "annif.read_folder", r"")
MARC_FORMATS = ["marc", "marcxml", "mrk"]
KINDS = {name: layout.kind for name, layout in LAYOUTS.items()}  # of the exports that are tables


def recognise(file: File, name: str | None) -> Format:
    """The file's format. `name`, if the user gave one, narrows the choice."""
    tables = [*CONTAINERS, *LAYOUTS]
    formats = [
        f for f in FORMATS if name in (None, f.name) or (f is FORMATS[-1] and name in tables)
    ]
    if not formats:
        names = sorted({*tables, *(format.name for format in FORMATS)} - {"vocabulary"})
        raise InputError(f"--format {name}: unknown. The formats: {', '.join(names)}.")
    if not file.head:
        return _FOLDER if file.is_folder else FORMATS[-1]  # or else a data frame
    fitting = next((format for format in formats if format.fits(file)), None)
    return fitting or next(format for format in formats if format.reader.endswith(".read"))
