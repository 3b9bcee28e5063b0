"""A review under way: what to show next, what was decided, and the learning behind it."""

import threading
import time
from collections.abc import Iterable
from itertools import chain, count
from typing import Any

import numpy as np

from tagshelf.classify.classifier import Classifier
from tagshelf.core.errors import InputError
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats.decisions import FILED, KEPT, SKIPPED
from tagshelf.review.background import Background
from tagshelf.review.bulk import Bulk
from tagshelf.review.cards import Card, Cards
from tagshelf.review.forecast import Forecast
from tagshelf.review.ledger import Conflict, Ledger, decided
from tagshelf.review.lesson import Lesson
from tagshelf.review.likeness import Likeness
from tagshelf.review.store import Step, Store
from tagshelf.review.tree import Tree

LANES = QUEUE, PUT_OFF, MISFILED, CHECK = "queue", "skipped", "misfiled", "check"
HELD = 600  # seconds for which a resource shown in one tab is kept from the others


class Desk:
    """Hold `lock` while using it. Its own threads hold that only to copy the decisions."""

    def __init__(self, collection: Collection, store: Store, seed: int = 0) -> None:
        self.collection, self.store, self._seed = collection, store, seed
        self.lock = threading.RLock()
        self.ledger, self.tree = Ledger(collection, store), Tree(collection)
        self.bulk = Bulk(self.ledger, seed)
        self._likeness = Likeness(collection, seed)
        self.cards = Cards(self.ledger, self.tree, self._likeness)
        self._held: dict[tuple[str, str], tuple[int, float]] = {}  # by lane and tab
        self._passed: dict[int, int] = {}  # misfiled ones that were skipped, and when
        self._turns = count(1)
        self._earlier = max((step.first.step for step in store.steps(1)), default=0)
        self._first = self._lesson(learn=False)
        self.learning = Background(self._lesson, rests=True)
        self.forecasting = Background(self._forecast)
        self.auditing = Background(self._audit)
        self.learning.ask()

    def close(self) -> None:
        for work in (self.learning, self.forecasting, self.auditing):
            work.close()

    @property
    def lesson(self) -> Lesson:
        return self.learning.result or self._first

    def catch_up(self) -> None:
        if self.ledger.catch_up():
            self.learning.ask()

    def doubts(self) -> list[int]:
        """The probably misfiled resources that nobody has looked at, surest first."""
        rows = (row for row in self.auditing.result or () if row not in self.ledger.standing)
        return sorted(rows, key=lambda row: self._passed.get(row, 0))

    def next(self, lane: str, tab: str) -> Card | None:
        """What this tab shows until it is decided. Other tabs get something else, if there is."""
        now = time.monotonic()
        self._held = {who: hold for who, hold in self._held.items() if now - hold[1] < HELD}
        row = self._held.pop((lane, tab), (None,))[0]
        if row is None or not self._waits(row, lane):
            taken = {row for row, _ in self._held.values()}
            free = (row for row in self._waiting(lane) if row not in taken)
            if (row := next(chain(free, self._waiting(lane)), None)) is None:
                return None
        self._held[lane, tab] = row, now
        return self.card(row)

    def card(self, row: int) -> Card:
        busy, lesson = self.learning.busy, self.lesson
        doubt = (self.auditing.result or {}).get(row)
        return self.cards.make(row, lesson, doubt, early=busy and not lesson.classifier)

    def row(self, key: str) -> int:
        if (row := self.ledger.row(key)) is None:
            raise InputError("That resource is not in the data that this review was started with.")
        return row

    def decide(self, row: int, verdict: str, cell: str, seen: int, tab: str) -> None:
        """`seen` is the step that had last decided the resource when the person saw it."""
        ledger = self.ledger
        category = self.tree.cell(cell) if verdict == FILED else None
        if (now := ledger.standing.get(row)) and now.step != seen:
            if (now.verdict, now.category) == (verdict, category):
                return  # sent twice, or two people agree
            if now.verdict != SKIPPED:
                raise Conflict(
                    "This was decided in another tab meanwhile. You may still change it."
                )
        filed = row in ledger.chosen or row in self.collection.filed
        if verdict == SKIPPED and (filed or ledger.accepted[row]):
            self._passed[row] = next(self._turns)
        elif verdict == KEPT and not filed:
            raise InputError("This resource has no category to keep.")
        elif verdict != KEPT or row not in ledger.chosen:
            ledger.record(verdict, np.array([row]), [category], [None], tab)
        self._held = {who: hold for who, hold in self._held.items() if hold[0] != row}
        if verdict == FILED:
            self.learning.ask()

    def last(self, tab: str) -> Step | None:
        """What undo would take back: this tab's, or an earlier sitting's; never a colleague's."""
        steps = self.store.steps(1, tab=tab) or self.store.steps(1, before=self._earlier + 1)
        return steps[0] if steps else None

    def undo(self, step: int, lane: str, tab: str) -> str:
        """Take a step back. Gives the lane, this one if it can, where its resource now is next."""
        row = self.ledger.undo(step)
        self.learning.ask()
        for home in (lane, *LANES):
            if row is not None and self._waits(row, home):
                self._held[home, tab] = row, time.monotonic()
                return home
        return lane

    def forecast(self) -> Forecast | None:
        """The latest model's answers for every unfiled resource; None while they are worked out."""
        found, classifier = self.forecasting.result, self.lesson.classifier
        fresh = found is not None and found.classifier is classifier
        if classifier and not fresh and not self.forecasting.busy:
            self.forecasting.ask()
        return found if classifier else None

    def accept(self, offer: str, tab: str) -> None:
        self.bulk.accept(offer, tab)
        self.learning.ask()  # the queue is to serve what is left

    def _waits(self, row: int, lane: str) -> bool:
        return bool(self.ledger.pending[row]) if lane == QUEUE else row in self._waiting(lane)

    def _waiting(self, lane: str) -> Iterable[int]:
        if lane == MISFILED:
            return self.doubts()
        if lane == CHECK:
            return self.bulk.unchecked
        if lane == PUT_OFF:
            return sorted(np.flatnonzero(self.ledger.skipped).tolist(), key=self.ledger.step)
        queue, pending = self.lesson.queue, self.ledger.pending
        return map(int, chain(queue[pending[queue]], np.flatnonzero(pending)))

    def _decided(self) -> tuple[Collection, np.ndarray]:
        with self.lock:
            chosen, waiting = dict(self.ledger.chosen), np.flatnonzero(self.ledger.pending)
        return decided(self.collection, chosen), waiting

    def _lesson(self, learn: bool = True) -> Lesson:
        lesson = Lesson.of(*self._decided(), self._likeness, self._seed, learn)
        _ = lesson.hints  # worked out here, and not while a page waits
        return lesson

    def _forecast(self) -> Forecast | None:
        lesson = self.lesson
        return Forecast.of(lesson.classifier, lesson.collection) if lesson.classifier else None

    def _audit(self) -> dict[int, dict[str, Any]]:
        table = Classifier(seed=self._seed).audit(self._decided()[0])
        return {doubt["row"]: doubt for doubt in table.iter_rows(named=True)}
