"""What a scorer is, and what it learns from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import scipy.sparse as sp

from tagshelf.features.space import Features, Space, Vectors
from tagshelf.features.weighting import per_cell
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.learning.labels import Labels
from tagshelf.taxonomy import Category

PILE = 2_000  # unlabelled resources that a learner may look at
BEST_FEW = 100  # classes of each resource that are kept, where all would be too many


@dataclass(frozen=True)
class Problem:
    """What there is to learn from in one fit."""

    space: Space
    evidence: Evidence  # of all examples, labelled or not
    rows: np.ndarray  # the labelled ones among them
    targets: np.ndarray  # those that stand for the resources to be labelled
    labels: Labels  # of `rows`
    vectors: Vectors  # of `rows`, and then of any pool for semi-supervised SVMs
    fold: np.ndarray  # of each of `rows`; -1 if it is never held out
    classes: list[Category]  # `labels.classes`, and then those that are only described
    topics: list[list[str]]  # what belongs in each class; empty if descriptions are not used
    listed: np.ndarray  # for each class: whether the scheme has it, with or without examples
    seed: int

    @property
    def folds(self) -> list[int]:
        return list(np.unique(self.fold[self.fold >= 0]).tolist())

    def met(self, chosen: np.ndarray) -> dict[str, np.ndarray]:
        """By block, whether any of the `chosen` labelled resources has each feature."""
        met = {}
        for name, block in self.vectors.items():
            learned = np.pad(chosen, (0, block.shape[0] - len(chosen)))
            met[name] = np.zeros(block.shape[1], bool)
            met[name][block.indices[per_cell(block, learned)]] = True
        return met

    @cached_property
    def pile(self) -> Features:
        """Some of the targets, evenly spaced."""
        return self.space.features(
            self.evidence.take(self.targets[:: len(self.targets) // PILE + 1])
        )


class Scores(NamedTuple):
    # (resources, classes): the higher, the likelier. A scorer that knows only the labelled classes
    # stops after those, and the rest count as 0. One that is made for many thousands of classes
    # gives a sparse matrix with each resource's best few, best first.
    margins: np.ndarray | sp.csr_array
    known: np.ndarray  # (resources,): whether it recognised anything in each


@dataclass
class Explanation:
    """What speaks for one class of each resource."""

    # By the name of a bag: an amount for each of its nonzeros.
    credit: dict[str, np.ndarray] = field(default_factory=dict)
    topics: list[str] = field(default_factory=list)  # the nearest in each class's description


@dataclass
class Scorer(ABC):
    """A fitted model. Its fields are what is saved: numbers, texts, lists and arrays."""

    name: ClassVar[str]  # in model files
    uses_encoder: ClassVar[bool] = False

    @classmethod
    def learners(cls, problem: Problem) -> list["Learner"]:
        """Those that the default ensemble should train; none where this scorer does not pay."""
        return []

    @abstractmethod
    def decision_function(self, features: Features) -> Scores:
        """A resource's scores must not depend on the rest of its batch."""

    def explain(self, features: Features, classes: np.ndarray) -> Explanation:
        return Explanation()

    def state(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


class Learner(Protocol):
    """An estimator bound to a problem, so that its fits on each fold share their preparation."""

    @property
    def usual_vote(self) -> float:
        """What turns its margins into logits, until held-out resources tell better."""

    def fit(self, chosen: np.ndarray) -> Scorer:
        """Learn from the labelled resources where `chosen` is true. Fits may run at once."""


@dataclass
class Fitted:
    """A learner whose scorer needs no labels; they only set its vote."""

    scorer: Scorer
    usual_vote: float

    def fit(self, chosen: np.ndarray) -> Scorer:
        return self.scorer


def usual_votes(learners: list[Learner]) -> tuple[np.ndarray, np.ndarray]:
    """Of all; and the same with 0 for those that need labels."""
    usual = np.array([learner.usual_vote for learner in learners])
    return usual, usual * [isinstance(learner, Fitted) for learner in learners]
