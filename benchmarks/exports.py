"""Made-up files such as users bring, for timing. Accuracy on them means nothing.

Their words come from the built-in Dewey descriptions: an encoder is only used on real English.
"""

import re
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import numpy as np
import polars as pl

from tagshelf.formats.marc_records import Field, Marc

JOINERS = ["of", "and", "in the", "for", "with"]


@cache
def english():
    text = (files("tagshelf.taxonomy") / "ddc.tsv").read_text("utf-8")
    return np.array(list(dict.fromkeys(re.findall(r"\b[a-z]{4,}\b", text))))


def resources(subjects, seed=0):
    """A title, a description and tags for each of these subjects, which are numbers."""
    random, words = np.random.default_rng(seed), english()
    own = np.random.default_rng(0).integers(len(words), size=(subjects.max() + 1, 12))

    def draw(count):
        size = len(subjects), count
        telling = own[subjects[:, None], random.integers(12, size=size)]
        common = (len(words) * random.random(size) ** 3).astype(int)
        return words[np.where(random.random(size) < 0.5, telling, common)].tolist()

    def prose(count):
        pairs = (zip(row[::2], row[1::2], JOINERS * count, strict=False) for row in draw(count))
        return [" ".join(f"{a} {joiner} {b}" for a, b, joiner in row) for row in pairs]

    return pl.DataFrame(
        {
            "resource": [f"r{seed}-{number}" for number in range(len(subjects))],
            "title": prose(4),
            "description": prose(16),
            "tags": ["|".join(dict.fromkeys(row)) for row in draw(4)],
            "subject": subjects,
        }
    )


def pile(size, subjects=40, seed=0):
    numbers = (subjects * np.random.default_rng(seed).random(size) ** 2).astype(int)
    return resources(numbers, seed)


def saved(table, path):
    table.drop("subject", strict=False).write_csv(path)
    return path


def many_classes(path, classes):
    """Three filed resources in each class, and one more in a tenth of them to file."""
    table = resources(np.concatenate([np.arange(classes).repeat(3), np.arange(0, classes, 10)]))
    category = pl.when(pl.row_index() < 3 * classes).then(pl.format("c{}", "subject"))
    return saved(table.drop("description").with_columns(category=category), path)


def subjects_folder(folder, size):
    """As indexing.py takes it: three subjects each, and a tenth of the resources to test on."""
    folder.mkdir()
    count = max(size // 10, 10)
    first, *others = (pile(size, count, seed) for seed in range(3))
    texts = first.select("resource", "title", description=others[0]["title"] + others[1]["title"])
    texts.write_csv(folder / "texts.csv")
    uri = pl.format("https://example.org/subject/{}", "subject")
    given = pl.concat(part.select(first["resource"], category=uri) for part in (first, *others))
    tested = pl.col("resource").str.ends_with("0")
    given.unique(maintain_order=True).filter(~tested).write_csv(folder / "train.csv")
    given.unique(maintain_order=True).filter(tested).write_csv(folder / "test.csv")
    labels = resources(np.arange(count)).select(pl.format("<{}>", uri), "title")
    labels.write_csv(folder / "vocabulary.tsv", separator="\t", include_header=False)
    return folder


def links(size, seed=0):
    url = pl.format("https://site{}.example/{}", pl.row_index() % 97, "resource")
    return pile(size, seed=seed).with_columns(url=url)


def bookmarks(path, size):
    """A browser's export, of which a fifth is in no folder and has no tags."""

    def entries(table):
        return "".join(
            f'<DT><A HREF="{url}" ADD_DATE="1700000000" TAGS="{tags}">{title}</A>\n'
            for url, tags, title in table.select("url", "tags", "title").rows()
        )

    table = links(size).with_columns(pl.col("tags").str.replace_all("|", ",", literal=True))
    loose, filed = table[: size // 5].with_columns(tags=pl.lit("")), table[size // 5 :]
    folders = "".join(
        f"<DT><H3>Folder {subject}</H3>\n<DL><p>\n{entries(own)}</DL><p>\n"
        for (subject,), own in filed.group_by("subject", maintain_order=True)
    )
    path.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{folders}{entries(loose)}</DL>")
    return path


def feed(path, size):
    items = "".join(
        f"<item><title>{title}</title><link>{url}</link><description>{text}</description></item>\n"
        for title, url, text in links(size, seed=1).select("title", "url", "description").rows()
    )
    path.write_text(f'<rss version="2.0"><channel>{items}</channel></rss>')
    return path


def marc(path, size):
    """Records of which a fifth have no Dewey number."""
    with path.open("wb") as file:
        for number, (name, title, text, tags, subject) in enumerate(pile(size).rows()):
            values = [("082", f"{subject * 20 + 10:03}")] if number % 5 else []
            values += [("245", title), ("520", text), *(("650", tag) for tag in tags.split("|"))]
            fields = [Field(tag.encode(), b" 0\x1fa" + value.encode()) for tag, value in values]
            record = Marc(b"00000nam a2200000 a 4500", [Field(b"001", name.encode()), *fields])
            file.write(record.as_iso())
    return path


@contextmanager
def site():
    """A server on loopback that gives a 30 kB page for any path. Yields its address."""
    text = "".join(f"<p>{paragraph}</p>" for paragraph in pile(160)["description"])
    page = f"<html><head><title>A page</title></head><body>{text}</body></html>".encode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            body = b"" if self.path == "/robots.txt" else page
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
