"""The texts of a web page."""

from typing import NamedTuple

MOST_TAGS = 30_000  # parsing takes time with the square of how deep they are nested


class Page(NamedTuple):
    title: str
    text: str
    anchor: str  # the text of its links


def page_texts(html: str | bytes) -> Page:
    from selectolax.lexbor import LexborHTMLParser

    pieces = html.split("<", MOST_TAGS) if isinstance(html, str) else html.split(b"<", MOST_TAGS)
    beyond = len(pieces[-1]) + 1 if len(pieces) > MOST_TAGS else 0
    page = LexborHTMLParser(html[: len(html) - beyond], encoding=True)
    page.strip_tags(["script", "style", "template", "svg"])

    def text_of(selector: str, most: int | None = None) -> str:
        nodes = page.css(selector)[:most]
        return " ".join(" ".join(node.text(separator=" ") for node in nodes).split())

    title, anchor = text_of("title", 1), text_of("a[href]")
    page.strip_tags(["nav", "footer"])  # the same on every page of a site
    return Page(title, text_of("body"), anchor)
