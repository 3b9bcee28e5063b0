import pytest

from tagshelf.taxonomy import LCC, Dewey, Paths, Vocabulary, join_path


def tidy(scheme, cell):
    category = scheme.parse(cell)
    return category and scheme.format(category)


@pytest.mark.parametrize(
    "cell",
    [
        "823.7",
        "823/.7",
        "823'.7",
        "823.7 21",
        "823,7",
        "823.70",
        "j823.7",
        "REF 823.7 AUS",
        "823/.7--dc21",
        "[823.7]",
        "823.7.",
        "８２３.７",
    ],
)
def test_spellings_of_one_dewey_number(cell):
    assert Dewey().parse(cell) == ("8", "82", "823", "8237")


@pytest.mark.parametrize(
    "cell", ["92", "92.0", "B", "[Fic]", "23/.7", "1984", "DVD 123", "", "823.7.1"]
)
def test_cells_that_are_no_dewey_number(cell):
    assert Dewey().parse(cell) is None


def test_a_spreadsheet_loses_deweys_leading_zeros():
    assert [tidy(Dewey(), cell) for cell in ("5.133", "005.13/3")] == ["005.133", "005.133"]


def test_deweys_levels():
    path = Dewey().parse("823")
    assert [Dewey().format(path[:n]) for n in (1, 2, 3)] == ["8xx", "82x", "823"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("PR6019.O9 U4 1922", ("P", "PR", "PR6019")),
        ("pr 6019", ("P", "PR", "PR6019")),
        ("PR", ("P", "PR")),
        ("E201", ("E",)),
        ("KFN5215", ("K", "KFN", "KFN5215")),
        ("Atlantic 1259", None),
        ("MLCS 2006/123", None),
        ("IN PROCESS", None),
        ("Kit", None),
        ("823.7", None),
    ],
)
def test_call_numbers(cell, expected):
    assert LCC().parse(cell) == expected


@pytest.mark.parametrize("scheme", [Dewey(), LCC()])
def test_known_classes_read_back_and_have_captions(scheme):
    known = list(scheme.known())
    assert len(known) > 100
    assert all(scheme.parse(scheme.format(c)) == c and scheme.caption(c) for c in known)


def test_a_class_is_its_whole_path():
    assert Paths().parse("Art/History") != Paths().parse("Science/History")
    assert Paths().parse(" Art / History/") == ("Art", "History")
    assert Paths().parse("<http://v.example/a/b>") == ("http://v.example/a/b",)
    assert Paths().parse(join_path(["Net", "TCP/IP"])) == ("Net", "TCP/IP")


def test_a_vocabulary_is_made_a_tree_even_with_two_parents_and_a_cycle():
    broader = {"a": ["c"], "b": [], "c": ["b", "a"]}
    scheme = Vocabulary({uri: {"labels": {}, "broader": up} for uri, up in broader.items()})
    assert [scheme.parse(uri) for uri in "abc"] == [("b", "c", "a"), ("b",), ("a", "c")]
