"""Which suggestions keep a precision, and on whose word."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from tagshelf.classify.classifier import BATCH_MARGINS, Classifier
from tagshelf.classify.suggestions import shown
from tagshelf.core import progress
from tagshelf.folksonomy.batch import REVIEW
from tagshelf.folksonomy.collection import Collection
from tagshelf.taxonomy import Category

MOST_REVIEWED = 0.2  # share of the labels, beyond which they are no fair sample of the rest
FEWEST_CHECKS, EXPECTED_MISSES = 30, 4
LUCK = 0.1  # how often a sample may flatter suggestions that just miss the precision


@dataclass(frozen=True)
class Forecast:
    """One model's best class for each unfiled resource, surest first. Answers go by their place."""

    classifier: Classifier
    rows: np.ndarray
    classes: np.ndarray
    confidence: np.ndarray
    situation: np.ndarray
    # The queue seldom asks about what is sure. So held-out labels that came from it say next to
    # nothing about the very answers that would be accepted, and a spot check must vouch for those.
    needs_check: bool

    @classmethod
    def of(cls, classifier: Classifier, collection: Collection) -> "Forecast":
        model, none = classifier.model, np.zeros(0, int)
        parts = [(none, none, np.zeros(0), none)]
        most = max(BATCH_MARGINS // max(len(model.classes), 1_000), 100)
        for rows, evidence in progress.track(
            collection.batches(collection.unfiled, most), "Filing"
        ):
            found = model.answer(evidence)
            parts.append((rows, found.classes[:, 0], found.probabilities[:, 0], found.situation))
        rows, classes, confidence, situation = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(-confidence, kind="stable")
        origins = collection.categories["origin"]
        skewed = (origins == REVIEW).sum() > MOST_REVIEWED * len(origins)
        return cls(
            classifier, rows[order], classes[order], confidence[order], situation[order], skewed
        )

    def sure(self, precision: float, waiting: np.ndarray) -> np.ndarray:
        """The answers to accept, or to draw a spot check from. `waiting` is a mask of resources."""
        if self.needs_check:
            return np.flatnonzero((self.confidence >= precision) & waiting[self.rows])
        needed = np.array([r.thresholds(precision)[0] for r in self.classifier.model.records])
        places = np.flatnonzero((self.confidence >= needed[self.situation]) & waiting[self.rows])
        # Sure answers make up for less sure ones, unless an earlier accept has taken them.
        return places[self.confidence[places].cumsum() >= precision * np.arange(1, len(places) + 1)]

    def cells(self, places: np.ndarray) -> list[str]:
        cells = list(map(self.classifier.scheme.format, self.classifier.model.classes))
        return [cells[c] for c in self.classes[places].tolist()]

    def confidences(self, places: np.ndarray) -> list[float]:
        return list(shown(self.confidence[places]).tolist())


def checks_for(precision: float, candidates: int) -> int:
    return min(max(FEWEST_CHECKS, round(EXPECTED_MISSES / (1 - precision))), candidates)


class SpotCheck:
    """A random sample of a forecast's sure answers, for a person to file."""

    def __init__(
        self, forecast: Forecast, precision: float, waiting: np.ndarray, random: np.random.Generator
    ) -> None:
        self.forecast, self.precision = forecast, precision
        self._places = forecast.sure(precision, waiting)
        drawn = random.permutation(len(self._places))[: checks_for(precision, len(self._places))]
        self.rows = forecast.rows[self._places[drawn]]  # in the order in which to show them
        self._drawn = np.sort(drawn)

    def right(self, given: Mapping[int, Category]) -> np.ndarray:
        """Whether the person agreed with each, surest first. One that was skipped is a miss."""
        places, classes = self._places[self._drawn], self.forecast.classifier.model.classes
        answers = zip(self.forecast.rows[places], self.forecast.classes[places], strict=True)
        return np.array([given.get(int(row)) == classes[c] for row, c in answers], bool)

    def vouched(self, precision: float, given: Mapping[int, Category]) -> np.ndarray:
        """The most answers, from the surest down, whose part of the sample is too good for luck."""
        hits = self.right(given).cumsum()
        passed = np.flatnonzero(bdtrc(hits - 1, np.arange(1, len(hits) + 1), precision) <= LUCK)
        if not len(passed):
            return self._places[:0]
        whole = passed[-1] == len(hits) - 1
        return self._places if whole else self._places[: self._drawn[passed[-1]] + 1]
