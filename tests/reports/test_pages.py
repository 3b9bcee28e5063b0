import json
import re
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from tagshelf.cli import tagshelf
from tagshelf.reports.plots import Axis, Line, lines

BOOKS = Path(__file__).parents[2] / "examples" / "books.csv"
MARKUP = "<script>alert(1)</script>"
ODD = [MARKUP, "$x^{ 5$", "日本語", "עברית", "\x1b[31mred"]


def run(*arguments, status=0):
    result = CliRunner().invoke(tagshelf, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def shown(path):
    """A page's text, once it is known to load and run nothing."""
    html = path.read_text("utf-8")
    page = LexborHTMLParser(html)
    assert not page.css("script, [src], iframe") and page.css("svg")
    assert all(node.attributes["href"].startswith(("#", "data:")) for node in page.css("a, link"))
    assert not re.search(r"\bnan\b|\bNone\b", page.body.text())
    assert str(path.parent) not in html
    return page.body.text()


@pytest.fixture
def odd(tmp_path):
    """Tags, users, titles and categories that would break a careless page."""
    names = [ODD[i % 5] for i in range(60)]
    table = pl.DataFrame(
        {
            "resource": [f"r{i}" for i in range(60)],
            "user": names,
            "tag": names,
            "title": [f"{MARKUP} {name}" for name in names],
            "category": [f"<b>{i % 5}" if i < 50 else None for i in range(60)],
        }
    )
    table.write_csv(tmp_path / "odd.csv")
    return tmp_path / "odd.csv"


@pytest.mark.filterwarnings("error")
def test_a_plot_keeps_any_text_as_text_and_is_repeatable():
    def plot():
        series = [Line(name, [1, 2], [i, i]) for i, name in enumerate([*ODD[:4], "_hidden"])]
        return lines(f'"{MARKUP}', series, Axis("x"), Axis("y")).svg

    svg = ElementTree.fromstring(plot())
    assert {*ODD[:4], "_hidden"} <= set(svg.itertext())
    assert svg.get("aria-label") == f'"{MARKUP}'
    assert plot() == plot()


def test_stats(odd, tmp_path):
    result = run("stats", odd, "--report", tmp_path / "r.html", "-o", tmp_path / "users.csv")
    assert "60 assignments of 5 distinct tags" in result.stdout and "\x1b" not in result.stdout
    assert all(name in shown(tmp_path / "r.html") for name in ODD[:4])
    assert pl.read_csv(tmp_path / "users.csv")["trr"].to_list() == [1 / 12] * 5


def test_stats_as_json_with_a_subset_of_users(odd):
    figures = json.loads(run("stats", odd, "--json", "--taggers", "describers:trr:40").stdout)
    assert figures["assignments"] == 24
    assert [user["tpp"] for user in figures["users"]] == [1, 1, None, None, None]
    assert "describers:trr:30" in run("stats", odd, "--taggers", "describers:0", status=2).stderr


def test_stats_of_a_single_tag(tmp_path):
    (tmp_path / "one.csv").write_text("user,resource,tag\nann,a,solo\n")
    result = run("stats", tmp_path / "one.csv", "--json", "--report", tmp_path / "r.html")
    assert json.loads(result.stdout, parse_constant=pytest.fail)["correlations"] == []
    assert "solo" in shown(tmp_path / "r.html")


def test_classification(odd, tmp_path):
    run("classify", odd, "--report", tmp_path / "r.html")
    text = shown(tmp_path / "r.html")
    assert f"{MARKUP} 日本語" in text and "<b>3" in text and "r59" in text


def test_the_example_s_report_shows_what_evaluate_measured(tmp_path):
    figures = json.loads(run("evaluate", BOOKS, "--json", "--report", tmp_path / "r.html").stdout)
    text = shown(tmp_path / "r.html")
    assert f"{figures['macro_f1']:.1%}" in text and "Suggestions" not in text
    assert "programming" in text


def test_a_study_s_folder(odd, tmp_path):
    folder = tmp_path / "new" / "study"
    run("study", "sources", odd, "-o", folder, "--sizes", "20,30", "--runs", 2)
    results = pl.read_csv(folder / "results.csv")
    assert results.height == 3 * 2 * 2
    text = shown(folder / "report.html")
    assert f"{results.filter(method='tags', size=20)['accuracy'].mean():.3f}" in text
    assert "Paired difference from tagshelf default" in text
    (plot,) = folder.glob("*.svg")
    assert "tags" in set(ElementTree.parse(plot).getroot().itertext())


def test_a_study_of_one_size_and_one_run(odd, tmp_path):
    run("study", "top-k", odd, "-o", tmp_path, "--sizes", 20, "--runs", 1)
    assert "counts, all tags" in shown(tmp_path / "report.html")


def test_a_study_never_overwrites_its_input(odd, tmp_path):
    before, data = odd.read_bytes(), odd.rename(tmp_path / "results.csv")
    assert "also an input" in run("study", "sources", data, "-o", tmp_path, status=2).stderr
    assert data.read_bytes() == before
