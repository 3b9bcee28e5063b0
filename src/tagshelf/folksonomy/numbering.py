"""Strings to integers, a batch at a time."""

import numpy as np
import polars as pl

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
        numbers = self._find(hashes)
        unseen = np.flatnonzero(numbers == EMPTY)
        if len(unseen):
            fresh, first, which = np.unique(hashes[unseen], return_index=True, return_inverse=True)
            numbers[unseen] = self.size + which
            # Joining with "" copies them; a view would keep the whole batch alive.
            self._strings.append(strings.gather(unseen[first]) + "")
            self._add(fresh)
        return numbers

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
    order = strings.arg_sort(nulls_last=True)[: len(strings) - strings.null_count()]
    ordered = strings.gather(order)
    first = ordered.ne_missing(ordered.shift(1))
    place = np.full(len(strings), -1, np.int32)
    place[order.to_numpy()] = np.cumsum(first.to_numpy(), dtype=np.int32) - 1
    return ordered.filter(first), place
