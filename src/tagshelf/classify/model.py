"""Everything that was learned, and its answers for some evidence."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagshelf.classify.committee import Committee
from tagshelf.classify.confidence import Calibration, shortlist
from tagshelf.classify.precision import LEFT, TrackRecord, Tree, steps_back
from tagshelf.classify.situations import Footing
from tagshelf.features.bags import Bag, Bags
from tagshelf.features.space import Space
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.taxonomy import Category


@dataclass
class Answers:
    classes: np.ndarray  # each resource's likeliest classes, best first
    probabilities: np.ndarray  # of those; all 0 if nothing about the resource is known
    situation: np.ndarray
    bags: Bags | None = None
    credit: dict[Bag, np.ndarray] = field(default_factory=dict)  # what each tag and word added

    @property
    def known(self) -> np.ndarray:
        return self.probabilities[:, 0] > 0


@dataclass
class Model:
    classes: list[Category]
    sizes: np.ndarray  # how many resources each class was learned from
    space: Space
    committee: Committee
    thin: np.ndarray  # see `Footing.situation`
    calibrations: list[Calibration]  # by situation
    records: list[TrackRecord]

    def answer(self, evidence: Evidence, explain: bool = False) -> Answers:
        bags = self.space.bags(evidence)
        cells = self.space.cells(bags)
        footing = Footing.of(
            {name: (block.values, self._met[name][block.features]) for name, block in cells.items()}
        )
        margins, added = self.committee.judge(cells, self.space, footing.kind, explain)
        answers = self.weigh(margins, footing)
        answers.bags, answers.credit = bags, bags.credit(added)
        return answers

    def weigh(self, margins: np.ndarray, footing: Footing) -> Answers:
        classes, margins = shortlist(margins)
        situations = footing.situation(self.thin)
        probabilities = np.zeros(margins.shape)
        for situation in set(situations.tolist()):
            rows = (situations == situation) & (footing.familiar > 0)
            probabilities[rows] = self.calibrations[situation].probabilities(
                margins[rows], footing.take(rows)
            )
        return Answers(classes, probabilities, situations)

    def file(self, answers: Answers, precision: float | None) -> tuple[np.ndarray, np.ndarray]:
        """How many steps above its best class each resource is filed, or LEFT; and how surely."""
        if precision is None:
            return np.where(answers.known, 0, LEFT), answers.probabilities[:, 0]
        ladder = self.tree.climb(answers.classes, answers.probabilities)
        thresholds = np.stack([record.thresholds(precision) for record in self.records])
        steps = steps_back(ladder, thresholds[answers.situation])
        return steps, ladder[np.arange(len(steps)), np.maximum(steps, 0)]

    def categories(self, answers: Answers, steps: np.ndarray) -> list[Category]:
        """Where `file` put each resource: the empty path if nowhere."""
        best = zip(answers.classes[:, 0].tolist(), steps.tolist(), strict=True)
        return [() if step == LEFT else self.classes[c][: -step or None] for c, step in best]

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.classes)

    @cached_property
    def _met(self) -> dict[str, np.ndarray]:
        """By block, with a last place for unknown terms."""
        return {
            name: np.append(self.committee.met[span], False)
            for name, span in self.space.spans.items()
        }

    def state(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "sizes": self.sizes,
            "space": self.space.state(),
            "committee": self.committee.state(),
            "thin": self.thin,
            "calibrations": [vars(calibration) for calibration in self.calibrations],
            "records": [vars(record) for record in self.records],
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Model":
        space = Space.restore(state["space"])
        return cls(
            [tuple(path) for path in state["classes"]],
            state["sizes"],
            space,
            Committee.restore(state["committee"], space),
            state["thin"],
            [Calibration(**calibration) for calibration in state["calibrations"]],
            [TrackRecord(**record) for record in state["records"]],
        )
