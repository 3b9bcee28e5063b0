"""The decisions that stand, laid over a collection."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tagshelf.core.errors import InputError
from tagshelf.folksonomy.batch import REVIEW
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats.decisions import ACCEPTED, FILED, SKIPPED
from tagshelf.review.matching import follow_records, names, rows_of
from tagshelf.review.store import Decision, Store


class Conflict(InputError):
    """The page that asked did not show the latest state."""


class Ledger:
    """Mirrors the store by resource number. It changes only after the store has."""

    def __init__(self, collection: Collection, store: Store) -> None:
        if (scheme := store.scheme()) not in (None, collection.scheme.name):
            option = "its vocabulary file" if scheme == "vocabulary" else scheme
            raise InputError(
                f"{store.name} holds decisions in another scheme than {collection.scheme.title}. "
                f"Give --scheme {option}, or name a new file with --decisions."
            )
        self.collection, self.store = collection, store
        self.standing: dict[int, Decision] = {}
        self.chosen: dict[int, str] = {}  # the cells that a person gave
        self.pending = np.zeros(len(collection), bool)  # unfiled, and not yet looked at
        self.skipped = np.zeros(len(collection), bool)
        self.accepted = np.zeros(len(collection), bool)
        self.strays = 0  # decisions on resources that this collection lacks
        self._unfiled = np.isin(np.arange(len(collection)), collection.unfiled)
        follow_records(store, collection)
        self.catch_up()

    def row(self, key: str) -> int | None:
        row = int(self.collection.keys.search_sorted(key))
        return row if row < len(self.collection) and self.collection.keys[row] == key else None

    def step(self, row: int) -> int:
        """The step that last decided this resource, or 0."""
        return self.standing[row].step if row in self.standing else 0

    def catch_up(self) -> bool:
        """Take in what another process wrote, if it did."""
        if changed := self.store.changed_elsewhere():
            self._load()
        return changed

    def record(
        self,
        verdict: str,
        rows: np.ndarray,
        cells: Sequence[str | None],
        confidences: Sequence[float | None],
        tab: str,
    ) -> None:
        given = zip(names(self.collection, rows), cells, confidences, strict=True)
        decisions = [Decision(*name, cell, confidence, verdict) for name, cell, confidence in given]
        with self.store.transaction():
            if self.catch_up():
                raise Conflict("Another program has just changed the review file. Try again.")
            step = self.store.add(decisions, self.collection.scheme.name, tab)
        for row, decision in zip(rows.tolist(), decisions, strict=True):
            self._set(row, Decision(*decision[:-1], step))

    def undo(self, step: int) -> int | None:
        """Take a step back. Gives its resource, if it had just one."""
        with self.store.transaction():
            keys = self.store.remove(step)
        if not keys:
            raise Conflict("That was undone already.")
        if len(keys) > 1 or (row := self.row(keys[0])) is None:
            self._load()
            return None
        self._set(row, next(iter(self.store.standing(keys[0])), None))
        return row

    def _load(self) -> None:
        self.standing, self.chosen, self.pending = {}, {}, self._unfiled.copy()
        self.skipped[:] = self.accepted[:] = False
        decisions = self.store.standing()
        rows = rows_of(decisions, self.collection)
        self.strays = rows.count(None)
        for row, decision in zip(rows, decisions, strict=True):
            if row is not None:
                self._set(row, decision)

    def _set(self, row: int, decision: Decision | None) -> None:
        self.standing.pop(row, None)
        self.chosen.pop(row, None)
        # A category that a person gave elsewhere, in a newer export, beats a skip or a machine's.
        if decision and decision.verdict in (SKIPPED, ACCEPTED) and not self._unfiled[row]:
            decision = None
        verdict = decision and decision.verdict
        if decision:
            self.standing[row] = decision
            if verdict == FILED and decision.category:
                self.chosen[row] = decision.category
        self.skipped[row], self.accepted[row] = verdict == SKIPPED, verdict == ACCEPTED
        self.pending[row] = self._unfiled[row] and verdict not in (FILED, SKIPPED, ACCEPTED)


def decided(collection: Collection, chosen: dict[int, str]) -> Collection:
    """The collection with these resources filed under these cells, wherever they were before."""
    paths = {cell: collection.scheme.parse(cell) for cell in set(chosen.values())}
    new = pl.DataFrame(
        [
            (row, list(path[: collection.depth]), REVIEW)
            for row, cell in chosen.items()
            if (path := paths[cell])
        ],
        collection.categories.schema,
        orient="row",
    )
    old = collection.categories.join(new, "resource", "anti")
    return replace(collection, categories=pl.concat([old, new]).sort("resource", "category"))
