"""RSS and Atom, beside feedparser's reading of them."""

from calendar import timegm
from itertools import permutations

import feedparser
import pytest

import tagshelf
from tagshelf import InputError
from tagshelf.core.html import html_text
from tagshelf.formats.feed_dates import seconds
from tagshelf.formats.feed_entries import read_entries
from tagshelf.formats.source import File

SPACES = (
    'xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/" '
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:other="urn:other"'
)
REST = "<link>http://a.example/1</link><category>last</category>"
RSS = [
    "<title>a &lt;b&gt;b&lt;/b&gt; &amp;amp; c</title>",
    "<title>vector&lt;int&gt; &amp;amp; &#x41;&#66;</title>",
    "<title>caf&#195;&#169;</title><description>it&#146;s</description>",
    "<title>a<!-- b --><![CDATA[ <c> ]] ]]>d</title><other:title>e</other:title>",
    "<d:title>a</d:title><d:creator>b</d:creator><d:subject>c</d:subject><d:date>2020</d:date>",
    '<description>a</description><encoded xmlns="http://purl.org/rss/1.0/modules/content/">'
    "&lt;p>b</encoded><title>c</title>",
    "<itunes:summary>a</itunes:summary><description>b</description>"
    '<itunes:keywords>c, d</itunes:keywords><itunes:category text="e"/>',
    "<media:group><media:title>a</media:title><media:description>b</media:description>"
    "</media:group><title>c</title>",
    '<guid isPermaLink="false">7</guid><enclosure url="http://a.example/1.mp3" type="Audio/MPEG"/>',
    '<source url="http://b.example/">b</source><category domain="x>y">a</category>',
    # The rest are ill-formed.
    "<description>a<br>b<p>c</description>",
    "<description>a</p>b <img src=a.png></description>",
    "<description>an <item> tag</description>",
    "<category><b>a</b> b</category><pubDate>2020<i>1</i></pubDate>",
    "<TITLE>1 < 2</title></div>",
    '<enclosure url=http://a.example/1.mp3 type="audio/mpeg"><title>a</title>',
    "<dc:creator>a</dc:creator><content:encoded><![CDATA[<p>b</p>]]></content:encoded>",
]
ATOM = [
    '<title>a &lt;b&gt;b&lt;/b&gt;</title><summary type="html">a &lt;b&gt;b&lt;/b&gt;</summary>',
    '<content type="xhtml"><x:div xmlns:x="http://www.w3.org/1999/xhtml">a<x:b>b</x:b>'
    "<x:p>&lt;c&gt;</x:p><x:script>d</x:script></x:div></content>",
    '<content mode="base64" type="text/html">PGI+YTwvYj4=</content>',
    '<link rel="self" href="s"/><link xml:base="c/" href="d"/><link type="a/b" href="e"/>',
    '<id>1</id><link rel="enclosure" href="1.mp3" type="audio/mpeg"/>',
    "<author><name>a</name><email>a@b.example</email></author>"
    "<contributor><name>c</name></contributor>",
    "<source><id>a</id><title>b</title></source>",
    '<category term="c" label="d"/><category label="e"/>',
    "<published>never</published><updated>2020-02-03T04:05:06Z</updated>",
]
DATES = [
    "Thu, 01 Jan 2004 19:48:21 GMT",
    "Thursday, 1 January 89 19:48 -05:30",
    "1 Sept 90 01:02:03 EDT",
    "01 Jan 2004",
    "Mon, 5 Jan 2004 10:00:00 GMT+02:00",
    "January 5 2004 10:00:00 PT",
    "Sun Jan  4 16:29:06 PST 2004",
    "Fri, 2006/09/15 08:19:53 EDT",
    "Κυρ, 11 Ιούλ 2004 12:00:00 EST",
    "2003-12-31T10:14:55.123-08:00",
    "2003-12-31 10:14:55",
    "2003-12",
    "20031231",
    "Mon, 31 Feb 2004 10:00:00 GMT",
    "03/04/2024",
]


def rss(*items):
    items = "".join(f"<item>{item}</item>\n" for item in items)
    return f'<rss version="2.0" {SPACES}><channel>{items}</channel></rss>'


def atom(entry):
    start = '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://a.example/b/">'
    return f"{start}<entry>{entry}</entry></feed>"


def words(detail):
    if not detail:
        return None
    return detail["value"] if detail["type"] == "text/plain" else html_text(detail["value"])


@pytest.mark.parametrize(
    "text",
    [rss(item + REST, "<title>next</title>") for item in RSS]
    + [atom(entry) for entry in ATOM]
    + [rss(f"<pubDate>{date}</pubDate>") for date in DATES],
    ids=RSS + ATOM + DATES,
)
def test_entries_are_read_as_by_feedparser(text):
    *entries, _ = read_entries(File("feed", b""), text)
    parsed = feedparser.parse(text.encode(), sanitize_html=False, resolve_relative_uris=False)
    for ours, theirs in zip(entries, parsed.entries, strict=True):
        date = theirs.get("published_parsed") or dict.get(theirs, "updated_parsed")
        assert (ours.id, ours.link, ours.author) == tuple(map(theirs.get, ("id", "link", "author")))
        assert ours.title == words(theirs.get("title_detail"))
        assert ours.summary == words(theirs.get("summary_detail"))
        assert ours.content == words(theirs.get("content", [None])[0])
        assert ours.tags == [tag["term"] or tag["label"] for tag in theirs.get("tags", [])]
        assert ours.time == (date and timegm(date))
        assert ours.enclosures == theirs.get("enclosures", [])


def test_a_feed_that_is_cut_anywhere_is_refused(put):
    text = rss("<title><![CDATA[a]]></title><!-- b -->", REST)
    for end in range(len("<rss "), len(text)):
        with pytest.raises(InputError, match="cut short"):
            tagshelf.read(put("feed", text[:end]))


@pytest.mark.parametrize("lost", ["<item>", "</item>"])
def test_an_item_needs_both_its_tags(lost, put):
    with pytest.raises(InputError, match="line 1: the feed is cut short or damaged"):
        tagshelf.read(put("feed", rss(REST, REST).replace(lost, "", 1)))


@pytest.mark.parametrize("title", ["<title>a", '<title>a<img src="b></title>', '<title>a<i b="c>'])
def test_what_is_never_closed_does_not_swallow_the_next_field(title, put, rows):
    [row] = rows(put("feed", rss(f'{title}<category domain="d">e</category>{REST}')))
    assert row == {"id": "http://a.example/1", "title": "a", "tags": {"e": 1, "last": 1}}


def test_what_a_server_appends_is_passed_over(put):
    assert len(tagshelf.read(put("feed", rss(REST) + "<br><b>Warning</b>: out of memory"))) == 1


def test_a_date_that_is_none_does_not_cost_the_feed(put):
    assert (
        len(tagshelf.read(put("feed", rss(f"<pubDate>0000-00-00 00:00:00</pubDate>{REST}")))) == 1
    )


@pytest.mark.parametrize("piece", ["<a>", "<a ", "</a>", '<a b="', "<?", "&a", "&#9", "<a><b></a>"])
def test_a_flood_of_broken_markup_is_read(piece, put):
    assert len(tagshelf.read(put("feed", rss(f"<title>{piece * 50_000}</title>{REST}")))) == 1


def test_items_within_items_are_not_read_again_at_every_level():
    text = rss("<description>a<item>" * 500 + "</item></description>" * 500)
    entries = list(read_entries(File("feed", b""), text))
    assert sum(len(entry.summary or "") for entry in entries) < len(text)


def test_a_record_s_name_may_be_a_word_of_its_text_under_any_prefix():
    entry = "<a:entry><a:title>an <entry> tag</a:title></a:entry>"
    text = f'<a:feed xmlns:a="http://www.w3.org/2005/Atom">{entry}</a:feed>'
    assert [entry.title for entry in read_entries(File("feed", b""), text)] == ["an tag", None]


@pytest.mark.parametrize(
    "start",
    [
        f'<x xml:base="http://a.example/{"b/" * 20_000}">',
        '<x xml:base="http://a.example/">' + f'<x xml:base="{"b/" * 200}">' * 100,
        f"<link>http://a.example/{'b/' * 20_000}</link>",
    ],
    ids=["long", "nested", "home"],
)
def test_an_endless_base_is_not_repeated_in_every_link(start, put):
    text = rss("<link>/./c</link>", "<link>d</link><guid>d</guid>", "<link>e</link>")
    collection = tagshelf.read(put("feed", text.replace("<channel>", f"<channel>{start}")))
    assert collection.keys.str.len_chars().max() < 3_000


@pytest.mark.parametrize(
    ("written", "hour"),
    [
        ("Jan 5, 2004 3:00 PM", 15),
        ("January 5, 2004 at 12:00am EST", 5),
        ("5 Jan 2004 12:00 pm", 12),
        ("Mon, 05 Jan 2004 15:00:00 PM", 15),
        ("Mon, 05 Jan 2004, 10:00", 10),
        ("Monday, January 5, 2004 - 10:00", 10),
    ],
)
def test_a_time_that_was_written_for_people_keeps_its_hour(written, hour):
    assert seconds(written) == timegm((2004, 1, 5, hour, 0, 0))


@pytest.mark.parametrize(
    "fields",
    list(
        permutations(
            [
                "<description>Short</description><itunes:summary>Longer</itunes:summary>",
                "<content:encoded>All of it</content:encoded>",
                "<media:content><media:description>A photo</media:description></media:content>",
            ]
        )
    ),
)
def test_neither_a_second_summary_nor_a_caption_displaces_the_text(fields, put, rows):
    (row,) = rows(put("feed", rss("<link>http://a.example/1</link>" + "".join(fields))))
    assert (row["description"], row["text"]) == ("Short", "All of it")


@pytest.mark.parametrize("other", ["<link/>", "<related><link>http://b.example/</link></related>"])
def test_an_item_keeps_its_own_link(other, put, rows):
    (row,) = rows(put("feed", rss(f"<title>A</title><link>http://a.example/1</link>{other}")))
    assert row["id"] == "http://a.example/1"
