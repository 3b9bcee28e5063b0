"""Everything that was learned, and its answers for some evidence."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagshelf.classify.precision import LEFT, Hierarchy, steps_back
from tagshelf.features.space import Space
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.learning.answers import Answers
from tagshelf.learning.calibration import UNAIDED, Calibration, shortlist
from tagshelf.learning.coverage import Coverage
from tagshelf.learning.ensemble import Ensemble
from tagshelf.learning.fallback import Fallback
from tagshelf.learning.folds import Families
from tagshelf.learning.novelty import Novelty, Sketch
from tagshelf.learning.reasons import Contributions, contributions, reasons
from tagshelf.learning.track_record import TrackRecord
from tagshelf.taxonomy import Category

LEAST_BELONGING = 0.2  # even the strangest may be right, since likeness is judged by words alone


@dataclass
class Model:
    classes: list[Category]  # those with labels, and then those that are only described
    sizes: np.ndarray  # (classes,): how many resources each was learned from
    ensemble: Ensemble
    thin: np.ndarray  # (kinds,): with fewer terms, evidence of that kind is thin
    calibrations: list[Calibration]  # by stratum
    records: list[TrackRecord]  # by stratum
    fallback: Fallback | None = None  # if the scheme lists categories that have no labels
    reference: Sketch | None = None  # a sample of the labelled resources
    novelty: Novelty = field(default_factory=lambda: Novelty([]))  # of the pile seen in training

    @property
    def space(self) -> Space:
        return self.ensemble.space

    def answer(
        self, evidence: Evidence, explain: bool = False, pile_novelty: Novelty | None = None
    ) -> Answers:
        """`pile_novelty` is that of the batch at hand, so it may change no class or probability."""
        features = self.space.features(evidence)
        coverage = self.ensemble.coverage(features)
        (margins, known), described = self.ensemble.decision_function(features, coverage)
        answers = self.predict_proba(*shortlist(margins), known, coverage, evidence.blank)
        answers.belonging, answers.trust = self.novelty.ratios(features.bags)
        if self.fallback and described is not None:
            beyond, trust = self.fallback.judge(described, int(np.count_nonzero(self.sizes)))
            beyond = (beyond | answers.strangers) & known
            answers.classes[beyond], some = shortlist(described[beyond])
            answers.probabilities[beyond] = UNAIDED.predict_proba(some, coverage.take(beyond))
            answers.belonging = np.where(beyond, 0, 1.0)
            answers.trust = np.minimum(answers.trust, trust) * ~beyond
            lowered = np.ones(len(evidence))
        else:
            lowered = np.maximum(answers.belonging, LEAST_BELONGING)
            answers.probabilities *= lowered[:, None]
        if pile_novelty:
            belonging, trust = pile_novelty.ratios(features.bags)
            answers.belonging = np.minimum(answers.belonging, belonging)
            answers.trust = np.minimum(answers.trust, trust)
        answers.trust = np.minimum(answers.trust / lowered, 1)  # the probabilities carry that much
        if explain:
            explanation = self.ensemble.explain(features, coverage, answers.classes[:, 0])
            answers.reasons = reasons(features, explanation)
        return answers

    def contributions(self, evidence: Evidence) -> Contributions:
        features, best = self.space.features(evidence), self.answer(evidence).classes[:, 0]
        coverage = self.ensemble.coverage(features)
        return contributions(features, self.ensemble.explain(features, coverage, best))

    def watch_for_strangers(self, reference: Sketch, pile: Sketch) -> None:
        """Keep a sample to compare piles with, and what this pile shows of strangers."""
        self.reference = reference
        self.novelty = Novelty.fit(reference, pile, int(np.count_nonzero(self.sizes)))

    def compare(self, pile: Evidence, families: Families) -> Novelty:
        """How a pile differs from the labelled resources."""
        if not self.reference:
            return Novelty([])
        sketch = Sketch.of(self.space.bags(pile), families)
        return Novelty.fit(self.reference, sketch, int(np.count_nonzero(self.sizes)))

    def predict_proba(
        self,
        classes: np.ndarray,
        margins: np.ndarray,
        known: np.ndarray,
        coverage: Coverage,
        blank: np.ndarray,
    ) -> Answers:
        """From shortlists, each resource by the calibration of its stratum."""
        strata, probabilities = coverage.strata(self.thin), np.zeros(margins.shape)
        for stratum in set(strata.tolist()):
            rows = (strata == stratum) & known
            calibration = self.calibrations[stratum]
            probabilities[rows] = calibration.predict_proba(margins[rows], coverage.take(rows))
        whole = np.ones(len(strata))
        return Answers(classes, probabilities, strata, blank, belonging=whole, trust=whole)

    def decide(self, answers: Answers, precision: float | None) -> tuple[np.ndarray, np.ndarray]:
        """How many steps above its best class each resource is filed, or LEFT; and how surely."""
        if precision is None:
            return np.where(answers.known, 0, LEFT), answers.probabilities[:, 0]
        ladder = self._hierarchy.climb(answers.classes, answers.probabilities)
        needed = self.thresholds(precision)[answers.strata]
        # The record says little of a class that has no example, so its answers get no leeway.
        needed = np.maximum(needed, precision * (self.sizes[answers.classes[:, :1]] == 0))
        steps = steps_back(ladder * answers.trust[:, None], needed)
        return steps, ladder[np.arange(len(steps)), np.maximum(steps, 0)]

    def thresholds(self, precision: float) -> np.ndarray:
        """(strata, steps): the confidence that an answer needs."""
        return np.stack([record.thresholds(precision) for record in self.records])

    def categories(self, answers: Answers, steps: np.ndarray) -> list[Category]:
        """Where `decide` put each resource: the empty path if nowhere."""
        best = zip(answers.classes[:, 0].tolist(), steps.tolist(), strict=True)
        above = self._hierarchy.above
        return [() if up == LEFT else above(c, up) if up else self.classes[c] for c, up in best]

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy(self.classes)

    def state(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "sizes": self.sizes,
            "space": self.space.state(),
            "ensemble": self.ensemble.state(),
            "thin": self.thin,
            "calibrations": [vars(calibration) for calibration in self.calibrations],
            "records": [vars(record) for record in self.records],
            "fallback": self.fallback and vars(self.fallback),
            "reference": self.reference,
            "novelty": self.novelty.state(),
        }

    @classmethod
    def restore(cls, state: dict[str, Any], encoder: str | None = None) -> "Model":
        classes, space = list(map(tuple, state["classes"])), Space.restore(state["space"], encoder)
        return cls(
            classes,
            state["sizes"],
            Ensemble.restore(state["ensemble"], space, len(classes)),
            state["thin"],
            [Calibration(**calibration) for calibration in state["calibrations"]],
            [TrackRecord(**record) for record in state["records"]],
            state["fallback"] and Fallback(**state["fallback"]),
            state["reference"] and Sketch(*state["reference"]),
            Novelty.restore(state["novelty"]),
        )
