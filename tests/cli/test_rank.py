import json
import re
from pathlib import Path
from xml.etree import ElementTree

import feedparser
import polars as pl
import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from tagshelf.cli import tagshelf
from tagshelf.core import archive
from tagshelf.interests.filter import KIND, MIGRATIONS
from tagshelf.interests.seen import SeenFile

EXAMPLES = Path(__file__).parents[2] / "examples"
BOOKMARKS, FEED = EXAMPLES / "bookmarks.html", EXAMPLES / "feed.xml"
MARKUP = "python <script>alert(1)</script> & <img src=x>"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rank(*arguments):
    return CliRunner().invoke(tagshelf, ["rank", *map(str, arguments)], catch_exceptions=False)


def entries(path="picks.atom"):
    feed = feedparser.parse(Path(path).read_bytes())
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed.entries


def test_the_example_gives_a_quiet_repeatable_feed():
    result = rank(BOOKMARKS, "--candidates", FEED, "-o", "picks.atom", "-q")
    assert (result.exit_code, result.output) == (0, "")
    first, ids = Path("picks.atom").read_bytes(), {e.title: e.id for e in entries()}
    assert len(ids) == 7
    assert "Sourdough with whole rye flour" in ids
    rank(BOOKMARKS, "--candidates", FEED, "-o", "picks.atom")
    assert Path("picks.atom").read_bytes() == first
    rank(BOOKMARKS, "--candidates", FEED, "-o", "picks.atom", "--mute", "python")
    assert {e.title: e.id for e in entries()}.items() < ids.items()


@pytest.mark.parametrize("method", ["contrast", "one-class"])
def test_a_profile_keeps_its_merges(method):
    Path("old.csv").write_text(
        "resource,tags\n" + "".join(f"r{i},rye|t{i % 2}\n" for i in range(9))
    )
    Path("new.csv").write_text("resource,tags\na,tennis\nb,secale\n")
    Path("merges.csv").write_text("tag,into\nsecale,rye\n")
    learning = "old.csv", "--merges", "merges.csv", "--method", method
    expected = rank(*learning, "--candidates", "new.csv", "--save", "me.profile").stdout
    assert re.match(r"me,b,.*rye", expected.splitlines()[1])
    assert rank("--model", "me.profile", "--candidates", "new.csv").stdout == expected


def test_a_profile_of_format_2_has_no_merges():
    rank(BOOKMARKS, "--save", "me.profile")
    content = archive.load("me.profile", KIND, MIGRATIONS, dict)
    del content["merges"]
    archive.save("old.profile", KIND, MIGRATIONS[:1], content)
    expected = rank(BOOKMARKS, "--candidates", FEED).stdout
    assert rank("--model", "old.profile", "--candidates", FEED).stdout == expected


def test_a_profile_stands_in_for_the_bookmarks():
    assert rank(BOOKMARKS, "--save", "me.profile").exit_code == 0
    expected = rank(BOOKMARKS, "--candidates", FEED).stdout
    assert expected.startswith("user,resource,score,interesting,title,because\nme,https://")
    assert rank("--model", "me.profile", "--candidates", FEED).stdout == expected


def test_two_exports_are_one_reader():
    Path("more.html").write_text('<DL><DT><A HREF="http://t.example" TAGS="tennis">x</A></DL>')
    rank(BOOKMARKS, "more.html", "--candidates", FEED, "-o", "picks.jsonl")
    rows = [json.loads(line) for line in Path("picks.jsonl").read_text().splitlines()]
    assert {row["user"] for row in rows} == {"me"}
    assert {"tennis", "python"} <= {reason for row in rows for reason in row["because"]}


def test_seen_picks_are_not_repeated_but_stay_in_the_feed():
    daily = BOOKMARKS, "--candidates", FEED, "--top", 3, "--seen", "seen.jsonl", "-o"
    rank(*daily, "picks.atom")
    monday = [entry.id for entry in entries()]
    rank(*daily, "picks.atom")
    tuesday = [entry.id for entry in entries()]
    assert tuesday[3:] == monday
    assert len(set(tuesday)) == 6
    table = rank(*daily[:-1]).stdout
    assert not any(entry.link in table for entry in entries())


def test_only_the_rows_that_a_terminal_shows_count_as_seen(monkeypatch, capsys):
    Path("new.csv").write_text("resource,title\n" + "".join(f"r{i},python\n" for i in range(250)))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    command, shown = ["rank", str(BOOKMARKS), "--candidates=new.csv", "--seen=seen"], []
    for _ in range(2):
        tagshelf.main(command, standalone_mode=False)
        shown.append(re.findall(r"\br\d+", capsys.readouterr().out))
    assert list(map(len, shown)) == [200, 50]
    assert set(shown[0]).isdisjoint(shown[1])


@pytest.mark.parametrize("output", ["picks.atom", "picks.html", "picks.csv"])
def test_an_empty_feed_is_no_error(output):
    Path("empty.xml").write_text('<rss version="2.0"><channel><title>t</title></channel></rss>')
    result = rank(BOOKMARKS, "--candidates", "empty.xml", "-o", output, "--seen", "seen", "-q")
    assert (result.exit_code, result.output) == (0, "")
    assert Path(output).stat().st_size


def test_markup_stays_text_and_only_web_addresses_are_links():
    urls = ["javascript:alert(1)", "data:text/html,x", 'https://a.example/"><script>x</script>']
    rows = [
        {"url": url, "title": MARKUP + "\x08", "description": MARKUP, "tags": ["<b>tag</b>"]}
        for url in urls
    ]
    Path("new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("old.jsonl").write_text(json.dumps({"resource": "r", "tags": ["<b>tag</b>"]}))
    for output in "picks.atom", "picks.html":
        assert rank("old.jsonl", "--candidates", "new.jsonl", "-o", output).exit_code == 0

    page = LexborHTMLParser(Path("picks.html").read_text())
    assert not page.css("script, img, b")
    assert [link.attributes["href"] for link in page.css("a")] == urls[2:]
    assert page.body.text().count(MARKUP) == 6
    assert "<b>tag</b>" in page.body.text()

    feed = ElementTree.parse("picks.atom")
    titles = feed.findall("{*}entry/{*}title")
    assert [(title.text, title.get("type")) for title in titles] == [(MARKUP, "text")] * 3
    assert {content.get("type") for content in feed.findall(".//{*}content")} == {"text"}
    assert [link.get("href") for link in feed.findall(".//{*}link")] == [
        "https://a.example/%22%3E%3Cscript%3Ex%3C/script%3E"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([BOOKMARKS], "--candidates"),
        (["--candidates", FEED], "--model"),
        ([BOOKMARKS, "--candidates", FEED, "-o", "picks.pdf"], ".atom"),
        ([BOOKMARKS, "--candidates", "site.csv", "-o", "site.csv"], "also an input"),
        ([BOOKMARKS, "--candidates", FEED, "--seen", "site.csv"], "not written by --seen"),
        ([BOOKMARKS, "--candidates", FEED, "--nu", 0.5], "one-class"),
        ([BOOKMARKS, "--candidates", "cut.opml"], "cut short"),
        (["--model", "site.csv", "--candidates", FEED], "not a tagshelf profile"),
        (["site.csv", "--candidates", FEED, "-o", "picks.atom"], "--user"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    Path("site.csv").write_text("user,resource,tag\nann,r1,x\nbob,r2,y\n")
    Path("cut.opml").write_text("<opml><body><outline")
    result = rank(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_feed_learns_from_answers_in_the_seen_file():
    daily = BOOKMARKS, "--candidates", FEED, "--top", 3, "--seen", "seen.db", "-o", "picks.atom"
    rank(*daily)
    assert Path("seen.db").stat().st_mode & 0o777 == 0o600
    with SeenFile("seen.db") as file:
        monday = file.seen()
        file.answer(monday[:2].with_columns(verdict=pl.Series(["less", "mute"])))
        cup = {"user": "me", "key": "k", "verdict": "more", "title": "A late goal in the cup"}
        file.answer(pl.DataFrame([cup]))
    rank(*daily, "--top", 20)
    titles = {entry.title for entry in entries()}
    assert titles & set(monday["title"]) == {monday["title"][2]}
    assert "Late goal settles the cup final" in titles


def test_the_digest_says_how_to_steer_it():
    rank(BOOKMARKS, "--candidates", FEED, "-o", "picks.html")
    assert {"tagshelf read", "--mute"} <= set(
        re.findall("<code>(.*?)<", Path("picks.html").read_text())
    )
