"""All assignments of a range of resources, and what they add up to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

NOBODY = -1  # the user of data that names none
NO_TAG = -1  # the tag of an untagged bookmark
NO_TIME = np.iinfo(np.int64).max


@dataclass
class Part:
    """Distinct assignments of the resources `start` to `stop`, sorted by resource, user and tag."""

    start: int
    stop: int
    n_tags: int
    resource: np.ndarray
    user: np.ndarray
    tag: np.ndarray
    count: np.ndarray | None = None  # how many assignments each row stands for; None means one
    time: np.ndarray | None = None  # ms since 1970, or NO_TIME

    def where(self, keep: np.ndarray) -> "Part":
        columns = (self.resource, self.user, self.tag, self.count, self.time)
        kept = [None if column is None else column[keep] for column in columns]
        return Part(self.start, self.stop, self.n_tags, *kept)  # type: ignore[arg-type]

    def tagged(self) -> "Part":
        keep = self.tag != NO_TAG
        return self if keep.all() else self.where(keep)

    @cached_property
    def bookmark_starts(self) -> np.ndarray:
        """The first row of each bookmark: one user's tags for one resource."""
        return run_starts(self.resource, self.user)

    def counts(self) -> sp.csr_array:
        """Resources by tags: how many users gave each tag."""
        return self._counts

    @cached_property
    def _counts(self) -> sp.csr_array:
        part = self.tagged()
        pairs = (part.resource - self.start).astype(np.int64) << 32 | part.tag
        if part.count is None:
            pairs.sort()
            first = run_starts(pairs)
            sums = np.diff(first, append=len(pairs))
        else:
            order = pairs.argsort(kind="stable")
            pairs = pairs[order]
            first = run_starts(pairs)
            sums = np.add.reduceat(part.count[order], first)
        pairs = pairs[first]
        rows = self.stop - self.start
        ends = np.searchsorted(pairs, np.arange(rows + 1) << 32).astype(np.int32)
        return sp.csr_array(
            (sums.astype(np.float32), pairs.astype(np.int32), ends), (rows, self.n_tags)
        )

    def taggers(self) -> np.ndarray:
        """How many users tagged each resource. Summed data had at least its largest count."""
        part = self.tagged()
        first = part.bookmark_starts
        users = None if part.count is None else np.maximum.reduceat(part.count, first)
        return np.bincount(part.resource[first] - self.start, users, self.stop - self.start)


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """Where each run of equal rows begins."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(changed)
