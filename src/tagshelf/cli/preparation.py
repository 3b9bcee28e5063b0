"""Options that narrow the data before it is used, as the thesis did."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from tagshelf.cli.options import Command, with_options
from tagshelf.cli.terminal import counted, say

if TYPE_CHECKING:
    from tagshelf.folksonomy.collection import Collection

Prepare = Callable[["Collection"], "Collection"]

_OPTIONS = {
    "drop_tag": click.option(
        "--drop-tag", multiple=True, metavar="TAG", help="Ignore a tag, such as to-read. Repeats."
    ),
    "min_users": click.option(
        "--min-users",
        type=click.IntRange(1),
        metavar="N",
        help="Count as filed only resources that N users tagged.",
    ),
    "merge_ef": click.option("--merge-ef", is_flag=True, help="File LCC's class F under E."),
    "min_class": click.option(
        "--min-class",
        type=click.IntRange(1),
        metavar="N",
        help="Drop categories with fewer than N resources.",
    ),
    "taggers": click.option(
        "--taggers",
        metavar="KIND[:MEASURE[:PERCENT]]",
        callback=lambda _, __, given: given and _taggers(given),
        help="Use only the tags of categorizers or describers, by tpp, trr or orphan, up to a "
        "share of all assignments. The rest defaults as in categorizers:tpp:50.",
    ),
}


def prepares(command: Command) -> Command:
    """Give a command these options as one argument, `prepare`, to call on the collection."""

    @functools.wraps(command)
    def gather(**arguments: Any) -> None:
        chosen = {name: arguments.pop(name) for name in _OPTIONS}
        command(prepare=functools.partial(_prepare, **chosen), **arguments)

    return with_options(gather, _OPTIONS.values())


def _taggers(given: str) -> tuple[str, str, float]:
    from tagshelf.folksonomy.users import KINDS, MEASURES

    words = given.lower().removesuffix("%").split(":")
    kind, measure, *percent = *words, *("tpp", "50")[len(words) - 1 :]
    if (
        kind not in KINDS
        or measure not in MEASURES
        or percent not in ([str(n)] for n in range(1, 101))
    ):
        raise click.BadParameter(
            f"{given!r} is not {' or '.join(KINDS)}, then perhaps one of {', '.join(MEASURES)} and "
            "a percentage from 1 to 100, as in describers:trr:30."
        )
    return kind, measure, int(percent[0]) / 100


def _prepare(collection: "Collection", **chosen: Any) -> "Collection":
    from tagshelf.folksonomy import preparation
    from tagshelf.folksonomy.users import only_taggers

    filed = len(collection.filed)
    if chosen["drop_tag"]:
        collection = preparation.without_tags(collection, chosen["drop_tag"])
    if chosen["min_users"]:
        collection = preparation.only_popular(collection, chosen["min_users"])
    if chosen["merge_ef"]:
        collection = preparation.merge_e_and_f(collection)
    if chosen["min_class"]:
        collection = preparation.without_rare_classes(collection, chosen["min_class"])
    if chosen["taggers"]:
        collection = only_taggers(collection, *chosen["taggers"])
    if unfiled := filed - len(collection.filed):
        say(f"Set aside the categories of {counted(unfiled, 'resource')}.")
    return collection
