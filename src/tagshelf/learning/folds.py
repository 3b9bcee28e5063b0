"""Validation that mirrors the resources still to be filed.

Random folds flatter when resources come in families (one tagger's, one author's) and those to be
filed belong to new families.
"""

import heapq

import numpy as np
import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.folksonomy.part import NOBODY
from tagshelf.learning.duplicates import components

FOLDS = 5
MOST_FOLDS = 20  # in a `fold` column
TAGGER, AUTHOR = "tagger", "author"
FEWEST_TARGETS = 30  # to tell what the resources to be filed are like
CLEAR_GAP = 0.1  # in the share of resources that have a relative; a smaller one may be chance
LARGEST = 1 / 3  # share of the filed resources that one group may hold
Families = dict[str, np.ndarray]  # by what makes a family: a number per resource, or -1 for none


def given_folds(collection: Collection, rows: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Each resource's fold by the `fold` column, and the protocol, if that column parts them.

    One with no value gets -1, and is always learned from.
    """
    given = collection.detail("fold", rows).replace("", None)
    if (count := given.drop_nulls().n_unique()) > MOST_FOLDS:
        raise InputError(
            f"The fold column has {count:,} different values, and the limit is {MOST_FOLDS}. "
            "Use fewer, or remove the column."
        )
    if given.n_unique() < 2:
        return None
    fold = given.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
    if count == 1:
        return fold, "the data's one fold"
    return fold, f"cross-validation on the data's {count} folds"


def families(collection: Collection, rows: np.ndarray, evidence: Evidence) -> Families:
    found = {}
    if len(collection.users) > 1 and np.median(evidence.taggers) <= 1:
        tagger = np.full(len(collection), NOBODY, np.int32)
        for part in collection.parts(rows):
            tagger[part.resource] = part.user
        found[TAGGER] = np.where(evidence.taggers == 1, tagger[rows], NOBODY)
    if "author" in evidence.texts:
        authors = pl.Series(evidence.texts["author"]).replace("", None)
        found[AUTHOR] = authors.rank("dense").cast(pl.Int64).fill_null(-1).to_numpy()
    if evidence.tags:
        # Equal sums of random numbers mean equal sets of tags.
        marks = np.random.default_rng(0).integers(1, 1 << 40, len(evidence.tags))
        sums = np.diff(
            np.append(0, marks[evidence.counts.indices].cumsum())[evidence.counts.indptr]
        )
        found["set of tags"] = np.where(sums > 0, np.unique(sums, return_inverse=True)[1], -1)
    return found


def groups(
    copies: np.ndarray,
    found: Families,
    filed: np.ndarray,
    targets: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, str | None]:
    """A group for each of `filed`, to be kept in one fold, and the kind of family that made them.

    `copies` always stay together. Besides, of the kinds of family, the one that random folds
    would flatter most is kept whole, about as often as the `targets` lack a filed relative.
    """
    if not len(filed):
        return filed, None
    widest, best, chosen = CLEAR_GAP, np.full(len(filed), -1), None
    for name, family in found.items():
        own = family[filed]
        sizes = np.append(np.bincount(own[own >= 0], minlength=family.max(initial=0) + 1), 0)
        at_random, in_use = _relatives(name, own, family[targets], sizes)
        # Keeping this share of the families whole brings the first figure down to the second.
        whole = (random.random(len(sizes)) * at_random > in_use) & (sizes <= LARGEST * len(filed))
        whole &= sizes > 0
        if at_random - in_use > widest and whole[own].any():
            widest, best, chosen = at_random - in_use, np.where(whole[own], own, -1), name
    joined = _joined(copies[filed], best)
    # What is too large for one fold is no set of copies, but a common pattern.
    large = np.bincount(joined)[joined] > LARGEST * len(filed)
    return np.where(large, _joined(best) + len(filed), joined), chosen


def _relatives(
    name: str, own: np.ndarray, theirs: np.ndarray, sizes: np.ndarray
) -> tuple[float, float]:
    """How often a resource has a relative to learn from: under random folds, and in real use.

    `own` and `theirs` are the families of the filed resources and of the targets, and `sizes`
    counts each family's filed members, with a last 0 for those that have no family.
    """
    # Each relative lies in the resource's own fold with a chance of 1 / FOLDS.
    at_random = float(np.mean(1 - (1 / FOLDS) ** np.maximum(sizes[own] - 1, 0)))
    theirs = theirs[theirs >= 0]
    if len(theirs) >= FEWEST_TARGETS:
        return at_random, float(np.mean(sizes[theirs] > 0) * np.mean(own >= 0))
    # With nothing to go by, expect new taggers, and otherwise more of the same.
    return at_random, 0 if name == TAGGER else at_random


def _joined(*partitions: np.ndarray) -> np.ndarray:
    """Numbers under which resources that share a number in any partition share one; -1 is none."""
    size, links = len(partitions[0]), []
    for numbers in partitions:
        _, first, which = np.unique(numbers, return_index=True, return_inverse=True)
        links.append(np.where(numbers >= 0, first[which], np.arange(size)))
    return components(np.tile(np.arange(size), len(links)), np.concatenate(links), size)


def assign_folds(
    group: np.ndarray, classes: np.ndarray, folds: int, random: np.random.Generator
) -> np.ndarray:
    """A fold for each resource: groups stay whole, and sizes and classes come out even."""
    _, first, group, sizes = np.unique(
        group, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((random.random(len(sizes)), classes[first], -sizes))
    loads = [(0, place) for place in range(folds)]
    fold = np.empty(len(sizes), np.int32)
    for number, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        load, place = loads[0]
        fold[number] = place
        heapq.heapreplace(loads, (load + size, place))
    return random.permutation(folds)[fold[group]]


def described(validation: str, family: str | None) -> str:
    return (
        f"{validation}, keeping resources with the same {family} together" if family else validation
    )
