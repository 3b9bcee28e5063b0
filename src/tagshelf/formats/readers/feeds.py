"""RSS, Atom and JSON Feed. An item is a page, and its categories are its tags.

A podcast's episode is not the page that it links to, which is often the show's.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urljoin

import polars as pl

from tagshelf.core.html import html_text
from tagshelf.folksonomy.batch import Batch
from tagshelf.formats.feed_entries import Entry, read_entries
from tagshelf.formats.identity import url_keys
from tagshelf.formats.loose_xml import LONGEST_BASE
from tagshelf.formats.markup import load_json, person, strings
from tagshelf.formats.records import Reading, Record, from_records
from tagshelf.formats.source import File

_ARXIV = re.compile(r"^arXiv:\S+\s+Announce Type: \S+\s+Abstract:\s*")


def read(file: File, reading: Reading) -> Iterator[Batch]:
    text = file.text().strip()
    if text.startswith("{"):
        feed = load_json(file, text)
        home = " ".join(strings(feed.get("home_page_url")))
        return _batches(map(_json_item, feed["items"]), home, file, reading, False)
    *entries, channel = read_entries(file, text)
    home = channel.link or ""
    pinboard = bool(re.match(r"https?://(\w+\.)?pinboard\.in/", home))
    items = (_entry(entry, pinboard) for entry in entries)
    return _batches(items, home, file, reading, pinboard)


def _batches(
    items: Iterable[Record], home: str, file: File, reading: Reading, personal: bool
) -> Iterator[Batch]:
    """Pages, known by their address, and episodes, known by their guid or else their enclosure."""
    records, home = list(items), home if len(home) <= LONGEST_BASE else ""
    for record in records:
        record["url"] = _absolute(record.get("url"), home, file)
    *keys, channel = url_keys(pl.Series([*(r["url"] for r in records), home], dtype=pl.String))
    pages, episodes = [], []
    for record, key in zip(records, keys, strict=True):
        if (enclosure := record.pop("enclosure", None)) or (key and key == channel):
            episodes.append(record | {"resource": record["id"] or enclosure or record["url"]})
        else:
            pages.append(record)
    yield from from_records(pages, file, reading, personal)
    if not episodes:
        return
    names = pl.Series([episode["resource"] for episode in episodes], dtype=pl.String)
    titles = pl.Series([e["title"] or e["description"] for e in episodes], dtype=pl.String)
    own = reading.identities.own_keys(file.format, names, titles.str.strip_chars())
    episodes = [episode | {"key": key} for episode, key in zip(episodes, own, strict=True)]
    yield from from_records(episodes, file, reading, personal)


def _absolute(link: str | None, home: str, file: File) -> str | None:
    if not link or "://" in link:
        return link
    base = file.name if re.match("https?://", file.name) else home
    # A link with no path would repeat the feed's own address, which may hold a private key.
    return urljoin(file.base if file.base and link[0] not in "#?" else base, link)


def _enclosure(attached: Any, address: str, kind: str) -> str | None:
    """The first attached file that is no picture: news sites attach one to every article."""
    if not attached:
        return None
    files = (file for file in attached if isinstance(file, dict) and file.get(address))
    return next((str(f[address]) for f in files if not str(f.get(kind)).startswith("image")), None)


def _item(own: str | None, link: str | None, **fields: Any) -> Record:
    if not link and own and re.match("https?://", own):
        link = own
    if not (own or link or fields["title"] or fields["description"]):
        return {"skip": "an empty item"}
    fields["description"] = _ARXIV.sub("", fields["description"] or "")
    return {"id": own, "url": link, **fields}


def _entry(entry: Entry, pinboard: bool) -> Record:
    summary, content = entry.summary, entry.content
    # An id stands in for a missing link only if it looks like one.
    link = (
        entry.link if entry.link != entry.id or re.match("https?://|/", entry.link or "") else None
    )
    return _item(
        entry.id if not pinboard else None,
        link,
        enclosure=_enclosure(entry.enclosures, "href", "type"),
        title=entry.title,
        author=None if pinboard else entry.author,
        description=summary or content,
        text=content if summary and content != summary else None,
        tags=" ".join(entry.tags).split() if pinboard else entry.tags,
        time=None if entry.time is None else str(entry.time),
    )


def _json_item(item: dict[str, Any]) -> Record:
    def field(name: str) -> str:
        return " ".join(strings(item.get(name)))

    content = field("content_text") or html_text(field("content_html"))
    authors = item.get("authors") or [item.get("author")]
    return _item(
        field("id"),
        field("url") or field("external_url"),
        enclosure=_enclosure(item.get("attachments"), "url", "mime_type"),
        title=field("title"),
        author="; ".join(filter(None, map(person, authors))),
        description=field("summary") or content,
        text=content if field("summary") else None,
        tags=strings(item.get("tags")),
        time=field("date_published") or field("date_modified"),
    )
