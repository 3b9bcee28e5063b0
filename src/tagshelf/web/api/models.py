"""A classifier and an indexer, as the three protocols ask either."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any

from tagshelf.classify.classifier import Classifier
from tagshelf.features.bags import SOURCES, TAGS
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.index.best import best_subject
from tagshelf.index.indexer import Indexer
from tagshelf.index.model import MOST_SUGGESTIONS
from tagshelf.learning.answers import Answers
from tagshelf.taxonomy import Category, Scheme

Ranking = list[tuple[Category, float, str]]  # the likeliest first, with any reasons of its own
Filings = list[tuple[dict[str, Any], Ranking]]  # for each resource, FILING and its ranking
FILING = "category", "confidence", "label", "because"


class Answerer(ABC):
    job: str
    scheme: Scheme
    depth: int | None
    language: str
    categories: list[Category]
    known_tags: list[str]
    resources: int  # that it learned from
    accuracy: float | None  # of its best answer, on held-out resources
    text_source: str | None = "text"  # one that it reads

    @abstractmethod
    def rank(self, evidence: Evidence, limit: int) -> list[Ranking]:
        """Without reasons, which is quicker."""

    @abstractmethod
    def file(self, evidence: Evidence, precision: float | None, limit: int) -> Filings:
        """With reasons, and a category only where that keeps the `precision`."""


class Classifying(Answerer):
    def __init__(self, classifier: Classifier) -> None:
        self._classifier, summary, held = classifier, classifier.summary, classifier.validation
        self.job, self.scheme, self.depth = "classify", classifier.scheme, classifier.depth
        self.language, self.known_tags = summary.languages[0], summary.tags
        self.categories, self.resources = list(summary.categories), summary.resources
        self.accuracy = held.accuracy if held.resources else None
        if classifier.method:  # a method of the thesis has its own sources
            named = [name for name in classifier.method.sources if name != TAGS]
            self.text_source = SOURCES.get(named[0], named)[0] if named else None

    def rank(self, evidence: Evidence, limit: int) -> list[Ranking]:
        return self._rankings(self._classifier.answer(evidence), limit)

    def file(self, evidence: Evidence, precision: float | None, limit: int) -> Filings:
        novelty = self._classifier.novelty(evidence) if precision else None
        answers = self._classifier.answer(evidence, True, novelty)
        rows = map(_filing, self._classifier.table(answers, precision).to_dicts())
        return list(zip(rows, self._rankings(answers, limit), strict=True))

    def _rankings(self, answers: Answers, limit: int) -> list[Ranking]:
        classes, chances = answers.classes[:, :limit], answers.probabilities[:, :limit]
        return [
            [(self.categories[c], p, "") for c, p in zip(*own, strict=True)] if known else []
            for known, *own in zip(answers.known, classes.tolist(), chances.tolist(), strict=True)
        ]


class Indexing(Answerer):
    def __init__(self, indexer: Indexer) -> None:
        self._indexer, self.job = indexer, "tag" if indexer.tags else "index"
        self.scheme, self.depth = indexer.scheme, indexer.depth
        self.language, self.known_tags = indexer.languages[0], indexer.known_tags
        self.categories, self.resources = list(indexer.categories), indexer.resources
        self.accuracy = indexer.validation.measures.get("Precision@1")
        self._cutoff = lru_cache(16)(indexer.cutoff)  # it sorts all the held-out suggestions

    def rank(self, evidence: Evidence, limit: int) -> list[Ranking]:
        found = self._indexer.suggest(evidence, min(limit, MOST_SUGGESTIONS), explain=False)
        return [[*ranking] for ranking in found]

    def file(self, evidence: Evidence, precision: float | None, limit: int) -> Filings:
        least = self._cutoff(precision=precision).threshold or 0
        each = zip(self._indexer.suggest(evidence, max(limit, 1)), evidence.blank, strict=True)
        return [
            (_filing(best_subject(found, blank, self.scheme, least)), [*found[:limit]])
            for found, blank in each
        ]


def _filing(row: dict[str, Any]) -> dict[str, Any]:
    return {name: row[name] for name in FILING}
