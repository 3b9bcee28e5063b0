import polars as pl
import pytest

import tagshelf
from tagshelf.formats.identity import isbn13, url_keys

PRIDE = "9780141439518"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("0141439513", PRIDE),
        ("ISBN 978-0-14-143951-8 (pbk.)", PRIDE),
        ("978 0 14 143951 8", PRIDE),
        ("0-14-143951-3 0-8044-2957-X", PRIDE),
        ("0141439514, 9780141439518", PRIDE),
        ("080442957x", "9780804429573"),
        ("141439513", PRIDE),  # a lost zero
        ("141439513.0", PRIDE),
        ("141439514", None),
        ("979-10-90636-07-1", "9791090636071"),
        ("9780141439519", None),
        ("9.78014E+12", None),
        ("9.780141439518e+12", None),
        ("9780120000000", None),
        ("0000000000", None),
        ("", None),
    ],
)
def test_isbn(cell, expected):
    assert isbn13(cell) == expected


def test_addresses_that_are_one_page():
    same = [
        "https://Example.org/a/?id=1",
        "http://example.org:80/a?utm_source=x&id=1",
        "example.org/a?id=1&fbclid=z#",
    ]
    assert url_keys(pl.Series(same)).unique().to_list() == ["url:example.org/a?id=1"]


def test_addresses_that_are_not():
    paths = ["", "/a", "/A", "/a?id=1", "/a?id=2", "/a#/route", "/a?not_utm_x=1", ":8080"]
    keys = url_keys(pl.Series([f"http://example.org{path}" for path in paths]))
    assert keys.drop_nulls().n_unique() == len(paths)


def test_several_exports_become_one_folksonomy(put, rows):
    names = ["goodreads.csv", "librarything.json", "calibre.csv", "catalogue.mrc", "papers.ris"]
    found = rows(*map(put, [*names, "papers.bib", "zotero.csv"]))
    [book] = [row for row in found if "romance" in row.get("tags", ())]
    assert book["tags"] == {"romance": 1, "x": 2, "y": 1, "1984": 1, "Courtship": 1, "Sisters": 1}
    [paper] = [row for row in found if "auto" in row.get("tags", ())]
    assert paper["tags"] == {"x, y": 2, "z": 2, "auto": 1, "Major": 1, "x y": 1}


def test_record_numbers_never_join_two_files(put):
    copy = put("copy.csv", put("goodreads.csv").read_bytes())
    assert len(tagshelf.read(put("goodreads.csv"), copy)) == 1 + 2 + 2
    mine = put("mine.csv", "id,isbn,tags\n1,0141439513,x\n")
    yours = put("yours.csv", "id,isbn,tags\n1,080442957X,x\n")
    assert len(tagshelf.read(mine, yours)) == 2


def test_keys_hold_in_a_newer_export(put):
    header, *lines = put("goodreads.csv").read_text().splitlines()
    newer = put("newer.csv", "\n".join([header, "9,New,,,,,read,,,0", *reversed(lines)]))
    assert set(tagshelf.read(put("goodreads.csv")).keys) < set(tagshelf.read(newer).keys)


def test_a_file_named_twice_counts_once_and_namesakes_are_two_users(put, tmp_path):
    (tmp_path / "other").mkdir()
    path = put("pocket.csv")
    assert len(tagshelf.read(path, str(path)).sources) == 1
    assert len(tagshelf.read(path, put("other/pocket.csv", path.read_bytes())).users) == 2


@pytest.mark.parametrize(
    "labels", ["resource,category\n1,Art\n", "isbn,category\n0141439513,Art\n"]
)
def test_a_table_joins_an_export_which_keeps_its_id(labels, put, rows):
    first = rows(put("labels.csv", labels), put("goodreads.csv"))[0]
    assert (first["id"], first["in"], first["tags"]) == ("1", ["Art"], {"romance": 1})


def test_a_fetched_page_joins_the_paper_at_its_address(put, rows):
    pages = put("pages.csv", "url,text\nhttps://a.example,Words\n")
    first, *others = rows(pages, put("zotero.csv"))
    assert (first["id"], first["text"], len(others)) == ("K1", "Words", 2)


def test_named_resources_join_by_isbn_but_two_copies_stay_two(put, rows):
    one = put("one.csv", f"resource,isbn,category\n0,{PRIDE},Art\n")
    assert rows(one, put("goodreads.csv"))[0]["tags"] == {"romance": 1}
    two = put("two.csv", f"resource,isbn,tags\na,{PRIDE},x\nb,{PRIDE},y\n")
    assert [row["id"] for row in rows(two)] == ["a", "b"]


def test_empty_and_rounded_isbns_join_nothing_and_are_kept(put):
    text = "isbn,title\n9.78014E+12,A\n9.78014E+12,B\n,C\n,D\n"
    assert len(tagshelf.read(put("books.csv", text))) == 4


def test_feed_items_with_only_a_description_differ_from_day_to_day(put):
    feed = "<rss><channel><item><description>{}</description></item></channel></rss>"
    monday, tuesday = (tagshelf.read(put("news.rss", feed.format(text))).keys[0] for text in "ab")
    assert monday != tuesday


@pytest.mark.parametrize("column", ["isbn", "url"])
def test_placeholders_join_nothing_but_another_code_does(column, put, rows):
    cells = ["N/A", "-", "0000000000", "ohne", "ohne", "B00ABC1234"]
    table = "".join(f"{cell},Book {i}\n" for i, cell in enumerate(cells))
    tags = put("tags.csv", f"{column},tags\nN/A,x\n-,x\n0000000000,x\nB00ABC1234,sea\n")
    found = [r for r in rows(put("books.csv", f"{column},title\n{table}"), tags) if "title" in r]
    assert len(found) == len(cells)
    assert [(row["id"], row["tags"]) for row in found if "tags" in row] == [
        ("B00ABC1234", {"sea": 1})
    ]
