"""Downloading the text of bookmarked pages, over as many runs as it takes."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.core.progress import task
from tagshelf.download import Limits, is_web, shown
from tagshelf.download.client import Client
from tagshelf.download.guard import Failure
from tagshelf.download.page import Page, page_texts
from tagshelf.formats import read, write_table
from tagshelf.formats.identity import url_keys

LONGEST_TEXT = 30_000  # characters
_SCHEMA = dict.fromkeys(["url", *Page._fields], pl.String)


class Fetched(NamedTuple):
    new: int
    earlier: int
    failed: int


def fetch_pages(
    addresses: Iterable[str], output: PathLike, limits: Limits, report: Callable[[str], None]
) -> Fetched:
    """Add to the table `output` the `url`, `title`, `text` and `anchor` of the pages it lacks.

    Until the end, pages go to a journal beside it, from which an interrupted run resumes.
    """
    journal = journal_of(output)
    saved = _saved(output)
    have = url_keys(pl.concat([saved, _journalled(journal)])["url"]).drop_nulls().unique()
    urls = pl.Series(sorted(filter(is_web, set(addresses))), dtype=pl.String)
    wanted, failed = urls.filter(~url_keys(urls).is_in(have.implode()).fill_null(False)), []

    with journal.open("a", encoding="ascii") as file, task("Downloading", len(wanted)) as advance:

        def done(address: str, answer: httpx.Response | Failure) -> None:
            page = answer if isinstance(answer, Failure) else _page(answer)
            if isinstance(page, Failure):
                failed.append(address)
                report(f"Skipped {shown(address)}: {page}.")
            else:
                row = [address, *(text[:LONGEST_TEXT] for text in page)]
                print(f"\n{json.dumps(row)}", end="", file=file, flush=True)  # ends any torn line
            advance(1)

        Client(limits, robots=True).download(wanted, done)

    pages = pl.concat([saved, _journalled(journal)]).unique("url", keep="first").sort("url")
    if pages.height:
        write_table(pages, output)
    journal.unlink()
    return Fetched(len(wanted) - len(failed), len(have), len(failed))


def journal_of(output: PathLike) -> Path:
    return Path(f"{output}.journal")


def _page(response: httpx.Response) -> Page | Failure:
    kind = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    if kind in ("text/plain", "text/markdown"):
        return Page("", " ".join(_decoded(response).split()), "")
    if kind in ("text/html", "application/xhtml+xml"):
        return page_texts(_decoded(response) if response.charset_encoding else response.content)
    return Failure(f"it is {kind[:60]}, not a web page")


def _decoded(response: httpx.Response) -> str:
    try:
        return response.content.decode(response.charset_encoding or "utf-8", "replace")
    except (LookupError, ValueError):  # the server named no real encoding
        return response.content.decode("utf-8", "replace")


def _saved(output: PathLike) -> pl.DataFrame:
    if not Path(output).is_file() or not Path(output).stat().st_size:
        return pl.DataFrame(schema=_SCHEMA)
    pages = read(output)
    rows = np.arange(len(pages))
    others = set(pages.text_sources).difference(Page._fields)
    if others or len(pages.tags) or len(pages.filed) or pages.urls(rows).has_nulls():
        raise InputError(
            f"{output} exists, and is not a table that fetch wrote. Choose another -o."
        )
    return pl.DataFrame([pages.urls(rows), *(pages.text(source, rows) for source in Page._fields)])


def _journalled(journal: Path) -> pl.DataFrame:
    rows = []
    for line in journal.read_bytes().splitlines() if journal.exists() else []:
        with suppress(ValueError):  # a line that a crash cut short
            rows.append([text or None for text in json.loads(line)])
    return pl.DataFrame(rows, _SCHEMA, orient="row")
