"""Strings to integers, a batch at a time."""

import numpy as np
import polars as pl

from tagshelf.folksonomy.part import run_starts

EMPTY = -1


class Numbering:
    """Gives each distinct string the next free number.

    This is an open-addressing table probed for a whole batch at once, several times faster than
    polars' categoricals. Strings are told apart by a 64-bit hash: among 4 million, two are
    mistaken for one in about one collection of 2 million.
    """

    def __init__(self) -> None:
        self.size = 0
        self._slots = np.full(16, EMPTY, np.int32)
        self._hashes = np.zeros(16, np.int64)  # by number
        self._strings: list[pl.Series] = []

    def __call__(self, strings: pl.Series) -> np.ndarray:
        """The number of each string. Null counts as one more string."""
        hashes = strings.hash().to_numpy().view(np.int64)
        rows = run_starts(hashes)  # a bookmark's rows repeat its user and resource
        hashes = hashes.take(rows)
        numbers = self._find(hashes)
        unseen = np.flatnonzero(numbers == EMPTY)
        if len(unseen):
            unseen = unseen[hashes[unseen].argsort()]
            first = run_starts(hashes[unseen])
            numbers[unseen] = self.size + np.arange(len(first)).repeat(
                np.diff(first, append=len(unseen))
            )
            # Joining with "" copies them; a view would keep the whole batch alive.
            self._strings.append(strings.gather(rows[unseen[first]]) + "")
            self._add(hashes[unseen[first]])
        if len(rows) == len(strings):
            return numbers
        # Differences, summed up again, fill the runs.
        steps = np.zeros(len(strings), np.int32)
        steps[rows] = np.diff(numbers, prepend=np.int32(0))
        return steps.cumsum(dtype=np.int32)

    def finish(self) -> pl.Series:
        """The strings by number. The table's memory is given back."""
        strings = pl.concat([pl.Series(dtype=pl.String), *self._strings], rechunk=True)
        del self._slots, self._hashes, self._strings
        return strings

    def _find(self, hashes: np.ndarray) -> np.ndarray:
        mask = len(self._slots) - 1
        numbers = self._slots.take(hashes & mask)
        astray = np.flatnonzero((self._hashes.take(numbers) != hashes) & (numbers != EMPTY))
        step = 0
        while len(astray):
            step += 1
            sought = hashes[astray]
            numbers[astray] = found = self._slots.take((sought + step) & mask)
            astray = astray[(self._hashes.take(found) != sought) & (found != EMPTY)]
        return numbers

    def _add(self, hashes: np.ndarray) -> None:
        start, self.size = self.size, self.size + len(hashes)
        if self.size > len(self._hashes):
            self._hashes = np.resize(self._hashes, self.size * 3 // 2)
        self._hashes[start : self.size] = hashes
        if self.size * 5 > len(self._slots) * 2:
            start, self._slots = 0, np.full(1 << (self.size * 3).bit_length(), EMPTY, np.int32)
        for first in range(start, self.size, 1 << 20):
            self._place(np.arange(first, min(first + (1 << 20), self.size), dtype=np.int32))

    def _place(self, numbers: np.ndarray) -> None:
        slots = self._hashes[numbers]
        while len(numbers):
            slots &= len(self._slots) - 1
            free = self._slots[slots] == EMPTY
            self._slots[slots[free]] = numbers[free]  # of those that want one slot, one gets it
            waiting = self._slots[slots] != numbers
            numbers, slots = numbers[waiting], slots[waiting] + 1


def in_order(strings: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct strings sorted, and where each string is among them: -1 for null.

    Numbers in this order make every result independent of the order of the input's rows.
    """
    ordered = strings.sort()  # nulls first
    first = ordered.ne_missing(ordered.shift(1))
    ranks = np.cumsum(first.to_numpy(), dtype=np.int32) - 1
    # Polars sorts strings many times faster than it tells where they went. Hashes tell that.
    place = np.empty(len(strings), np.int32)
    place[strings.hash().to_numpy().argsort()] = ranks[ordered.hash().to_numpy().argsort()]
    return ordered.filter(first), place
