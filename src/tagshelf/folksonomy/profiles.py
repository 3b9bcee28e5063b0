"""How a resource's tags fall off by rank, and how its bookmarks stop adding new ones.

Each function gives, for one part, a sum and a number of resources at each place.
"""

import numpy as np

from tagshelf.folksonomy.part import NO_TIME, Part, run_starts

PLACES = 100


def rank_sums(part: Part) -> np.ndarray:
    """The count of each resource's kth tag, as a share of its first's."""
    counts = part.counts()
    sizes = np.diff(counts.indptr)
    # Positive floats sort as their bits do, so one sort of integers orders every row.
    keys = np.arange(len(sizes)).repeat(sizes) << 32 | ~counts.data.view(np.uint32)
    keys.sort()
    ordered = (~keys.astype(np.uint32)).view(np.float32)
    top = counts.indptr[:-1].repeat(sizes)
    rank = np.arange(len(top)) - top
    near = np.flatnonzero(rank < PLACES)
    return _by_place(rank[near], ordered[near].astype(float) / ordered[top[near]])


def novelty_sums(part: Part) -> np.ndarray:
    """The share of each resource's kth bookmark that is new to the resource.

    Undated bookmarks are left out, and those of the same moment go in the order of their users.
    """
    part = part.tagged()
    if part.time is None:
        return np.zeros((2, PLACES))
    first = part.bookmark_starts
    sizes, times = np.diff(first, append=len(part.tag)), np.minimum.reduceat(part.time, first)
    resource = (part.resource[first] - part.start).astype(np.int64)
    order = np.lexsort((times, resource))
    earliest = resource.searchsorted(np.arange(part.stop - part.start))
    place = np.empty(len(first), np.int64)
    place[order] = np.arange(len(first)) - earliest[resource]
    counted = (place < PLACES) & (times != NO_TIME)

    # Sorted by resource, tag and place, each tag's first use comes first.
    bits = PLACES.bit_length()
    keys = ((resource << 32).repeat(sizes) | part.tag) << bits | place.repeat(sizes)
    keys = np.sort(keys[counted.repeat(sizes)])
    debuts = keys[run_starts(keys >> bits)]
    bookmarks = order[earliest[debuts >> (32 + bits)] + (debuts & ((1 << bits) - 1))]
    novelty = np.bincount(bookmarks, minlength=len(first)) / sizes
    return _by_place(place[counted], novelty[counted])


def _by_place(place: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.stack([np.bincount(place, values, PLACES), np.bincount(place, None, PLACES)])
