"""Validation that mirrors the resources still to be filed.

Random folds flatter when resources come in families (one tagger's, one author's) and those to be
filed belong to new families.
"""

import heapq

import numpy as np
import polars as pl

from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.folksonomy.part import NOBODY

FOLDS = 5
FEWEST_TARGETS = 30  # to tell what the resources to be filed are like
CLEAR_GAP = 0.1
Families = dict[str, np.ndarray]  # by what makes a family: a number per resource, or -1 for none


def families(collection: Collection, rows: np.ndarray, evidence: Evidence) -> Families:
    found = {}
    if len(collection.users) > 1 and np.median(evidence.taggers) <= 1:
        tagger = np.full(len(collection), NOBODY, np.int32)
        for part in collection.parts(rows):
            tagger[part.resource] = part.user
        found["tagger"] = np.where(evidence.taggers == 1, tagger[rows], NOBODY)
    if "author" in evidence.texts:
        authors = pl.Series(evidence.texts["author"]).replace("", None)
        found["author"] = authors.rank("dense").cast(pl.Int64).fill_null(-1).to_numpy()
    if evidence.tags:
        # Equal sums of random numbers mean equal sets of tags.
        marks = np.random.default_rng(0).integers(1, 1 << 40, len(evidence.tags))
        sums = np.diff(
            np.append(0, marks[evidence.counts.indices].cumsum())[evidence.counts.indptr]
        )
        found["set of tags"] = np.where(sums > 0, np.unique(sums, return_inverse=True)[1], -1)
    return found


def groups(
    found: Families, filed: np.ndarray, targets: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, str | None]:
    """A group for each of `filed`, to be kept in one fold, and the kind of family that made them.

    Families stay whole about as often as the `targets` lack a relative among the filed.
    """
    widest, best, chosen = CLEAR_GAP, np.arange(len(filed)), None
    for name, family in found.items():
        own = family[filed]
        sizes = np.append(np.bincount(own[own >= 0], minlength=family.max() + 1), 0)
        at_random = np.mean(1 - (1 / FOLDS) ** np.maximum(sizes[own] - 1, 0))
        theirs = family[targets]
        if np.count_nonzero(theirs >= 0) >= FEWEST_TARGETS:
            related = np.mean(sizes[theirs[theirs >= 0]] > 0) * np.mean(own >= 0)
        else:  # nothing to go by: expect new taggers, and otherwise more of the same
            related = 0 if name == "tagger" else at_random
        whole = random.random(len(sizes)) * at_random > related
        whole &= (sizes > 0) & (sizes <= len(filed) / 3)
        if at_random - related > widest and whole[own].any():
            widest, chosen = at_random - related, name
            best = np.where(whole[own], len(filed) + own, np.arange(len(filed)))
    return best, chosen


def deal(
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
