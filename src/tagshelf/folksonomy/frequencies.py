"""How widely each tag is used, over the whole folksonomy. Untagged bookmarks do not count."""

from typing import Literal, NamedTuple

import numpy as np

from tagshelf.core.threads import spread
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.part import NOBODY, Part, run_starts
from tagshelf.folksonomy.spool import Fetch, Spool

Unit = Literal["resources", "users", "bookmarks"]
USER_BUCKET_ROWS = 1 << 24


class Frequencies(NamedTuple):
    per_tag: np.ndarray  # how many carry each tag
    total: float  # how many there are


def frequencies(collection: Collection, unit: Unit) -> Frequencies:
    """How many resources, users or bookmarks carry each tag."""
    if unit == "users":
        return _users(collection)

    def count(part: Part) -> tuple[np.ndarray, np.ndarray | float, float]:
        if unit == "resources":
            counts = part.counts()
            return counts.indices, 1.0, float(np.count_nonzero(np.diff(counts.indptr)))
        part = part.tagged()
        return (
            part.tag,
            1.0 if part.count is None else part.count.astype(float),
            part.taggers().sum(),
        )

    per_tag, total = np.zeros(len(collection.tags)), 0.0
    for tags, amounts, size in spread(count, collection.parts()):
        np.add.at(per_tag, tags, amounts)
        total += size
    return Frequencies(per_tag, total)


def _users(collection: Collection) -> Frequencies:
    """Parts go by resource, so distinct pairs of user and tag are found in buckets by user."""
    spool, per_tag, total = Spool(), np.zeros(len(collection.tags)), 0
    n_buckets = collection.assignments.size // USER_BUCKET_ROWS + 1
    edges = np.linspace(0, len(collection.users), n_buckets + 1).astype(np.int64)[1:-1] << 32

    def scatter(part: Part) -> list[Fetch]:
        part = part.tagged()
        pairs = _distinct((part.user.astype(np.int64) << 32 | part.tag)[part.user != NOBODY])
        return [spool.put({"pairs": piece}) for piece in np.split(pairs, pairs.searchsorted(edges))]

    for bucket in zip(*spread(scatter, collection.parts()), strict=True):
        pairs = _distinct(np.concatenate([fetch()["pairs"] for fetch in bucket]))
        np.add.at(per_tag, pairs.astype(np.int32), 1.0)
        total += len(run_starts(pairs >> 32))
    return Frequencies(per_tag, total)


def _distinct(values: np.ndarray) -> np.ndarray:
    values.sort()
    return values[run_starts(values)]
