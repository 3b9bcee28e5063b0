"""Candidates from files, from feeds' addresses and from OPML lists of feeds."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tagshelf.core.errors import InputError
from tagshelf.core.progress import task
from tagshelf.download import Limits
from tagshelf.download.redaction import redacted, shown
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.collector import Collector
from tagshelf.formats import Download, read
from tagshelf.formats.readers.opml import feed_addresses, is_opml
from tagshelf.formats.reading import check
from tagshelf.formats.source import NoRecords

if TYPE_CHECKING:
    from httpx import Response

Report = Callable[[str], None]


def read_candidates(
    sources: Sequence[str], limits: Limits, report: Report, **options: Any
) -> Collection:
    """Read the sources as one collection, perhaps empty. A feed that fails is reported, and the
    rest go on. `options` are those of `read`, and apply to the files."""
    typed = [source for source in sources if "://" in source]
    lists = [source for source in sources if source not in typed and is_opml(source)]
    files = [source for source in sources if source not in typed and source not in lists]
    # Messages hide much of an address, so they also say where it was given.
    places = dict.fromkeys(typed, "") | {
        address: f" It is feed {number} of {path}."
        for path in lists
        for number, address in enumerate(feed_addresses(path), 1)
    }
    feeds = _download(places, typed, limits, report) if places else []
    if not files and not feeds:
        raise InputError("No feed could be downloaded, so nothing was ranked or written.")
    try:
        return read(*files, *feeds, **options)
    except NoRecords:  # a feed may well be empty today
        return Collector().collection()


def _download(
    places: dict[str, str], typed: list[str], limits: Limits, report: Report
) -> list[Download]:
    from tagshelf.download.cache import FeedCache
    from tagshelf.download.client import Client, Failure

    addresses, cache = sorted(places), FeedCache()
    answers: dict[str, Response | Failure] = {}
    with task("Downloading feeds", len(addresses)) as advance:

        def done(address: str, answer: "Response | Failure") -> None:
            answers[address] = answer
            advance(1)

        Client(limits, robots=False, conditions=cache.conditions).download(addresses, done, typed)

    feeds = []
    for address in addresses:
        try:
            if isinstance(answer := answers[address], Failure):
                raise InputError(f"{shown(address)}: {answer}.")
            whole, url = cache.completed(address, answer), str(answer.url)
            check(feed := Download(shown(url), whole.content, whole.charset_encoding, base=url))
            cache.keep(address, answer)
            feeds.append(feed)
        except InputError as error:
            report(f"Skipped {redacted(str(error), address)}{places[address]}")
    return feeds
