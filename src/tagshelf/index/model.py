"""Everything that an indexer has learned, and which of its candidates it suggests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from tagshelf.core.errors import InputError
from tagshelf.features.space import Space
from tagshelf.features.weighting import only_cells, per_cell
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.index.reranker import Reranker
from tagshelf.index.retriever import Retriever
from tagshelf.index.subjects import names_of
from tagshelf.index.terms import SubjectSpace
from tagshelf.learning.answers import Answers, Reasons
from tagshelf.learning.products import places, values_at
from tagshelf.taxonomy import Category, Scheme

MOST_SUGGESTIONS = 50  # for a resource
DEFAULT_LIMIT = 20  # where only a threshold is given
FAINTEST = 0.1  # probability of a suggestion that nobody asked for
EXPLAINED = 2_000  # suggestions at once


@dataclass(frozen=True)
class Cutoff:
    """How many suggestions a resource gets. With neither part, as many as their chances justify."""

    limit: int | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.limit or 0) <= MOST_SUGGESTIONS:
            raise InputError(f"The limit may be {MOST_SUGGESTIONS} at most, not {self.limit}.")

    def keeps(self, chances: np.ndarray) -> np.ndarray:
        """Which of these (resources, candidates), the likeliest first."""
        counts = np.arange(1, chances.shape[1] + 1)
        if self.limit is None and self.threshold is None:
            # As many as make the expected F1 greatest (Lewis, 1995).
            f1 = chances.cumsum(axis=1) / (counts + chances.sum(axis=1, keepdims=True))
            return (counts <= f1.argmax(axis=1, keepdims=True) + 1) & (chances >= FAINTEST)
        limit = DEFAULT_LIMIT if self.limit is None else self.limit
        return (counts <= limit) & (chances >= (self.threshold or 0)) & (chances > 0)


@dataclass
class SubjectModel:
    scheme: Scheme
    classes: list[Category]  # those in use, and then those that are only listed
    space: Space
    retriever: Retriever
    reranker: Reranker

    def answer(
        self, evidence: Evidence, cutoff: Cutoff, explain: bool, had: sp.csr_array | None = None
    ) -> Answers:
        """What a resource `had` already (resources, classes) is not suggested again."""
        features = self.space.features(evidence)
        cells, predictors = self.retriever.candidates(features)
        chances = self.reranker.predict_proba(predictors)
        if had is not None:
            new = values_at(had, cells) == 0
            cells, chances = only_cells(cells, new), chances[new]
        classes, chances = ranked(cells, chances)
        chances *= cutoff.keeps(chances)
        strata, ones = np.zeros(len(evidence), int), np.ones(len(evidence))
        answers = Answers(classes, chances, strata, evidence.blank, ones, ones)
        if explain:
            given = np.nonzero(chances)
            answers.reasons = self._reasons(evidence, given[0], classes[given])
        return answers

    def _reasons(self, evidence: Evidence, rows: np.ndarray, classes: np.ndarray) -> list[Reasons]:
        """Scorers explain one class a row, so a resource is repeated for each of its own."""
        found = []
        for start in range(0, len(rows), EXPLAINED):
            some = slice(start, start + EXPLAINED)
            features = self.space.features(evidence.take(rows[some]))
            found += self.retriever.reasons(features, classes[some], self._names)
        return found

    @cached_property
    def _names(self) -> list[str]:
        return names_of(self.scheme, self.classes)[0]

    def state(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "space": self.space.state(),
            "retriever": self.retriever.state(),
            "reranker": vars(self.reranker),
        }

    @classmethod
    def restore(cls, state: dict[str, Any], scheme: Scheme) -> "SubjectModel":
        return cls(
            scheme,
            list(map(tuple, state["classes"])),
            SubjectSpace.restore(state["space"]),
            Retriever.restore(state["retriever"]),
            Reranker(**state["reranker"]),
        )


def ranked(cells: sp.csr_array, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Classes and chances (resources, MOST_SUGGESTIONS), the likeliest first, padded with 0."""
    rows, place = per_cell(cells, np.arange(cells.shape[0])), places(cells)
    order = np.lexsort((-chances, rows))[place < MOST_SUGGESTIONS]
    where = rows[order], place[place < MOST_SUGGESTIONS]
    shape = cells.shape[0], MOST_SUGGESTIONS
    classes, table = np.zeros(shape, np.int32), np.zeros(shape)
    classes[where], table[where] = cells.indices[order], chances[order]
    return classes, table
