"""Telling a novel by the form of its title, where there is nothing else to go by.

Many exports have only titles and authors, and a novel's title says nothing of where it is shelved:
by its words, "Cat's Cradle" is about pets.
"""

import re
from dataclasses import dataclass

import numpy as np

from tagshelf.features.space import Features
from tagshelf.features.words import words
from tagshelf.learning.scorers.base import Explanation, Fitted, Learner, Problem, Scorer, Scores

_FICTION = re.compile(r"\b(?<!non-)(novels|fiction)\b", re.IGNORECASE)
_SURELY = re.compile(
    r"#\d+(\.\d)?\)$|[:(,-]\s*a novel\b(\)?$| of\b)", re.IGNORECASE
)  # "Dune (Dune, #1)"
SHORT = 5  # words; nonfiction has longer titles, or subtitles
VOTE = 3.0  # logits: enough to outweigh a weak match of words, and not a clear one


@dataclass
class Novels(Scorer):
    name = "novels"
    shares: np.ndarray  # (classes,): 1 for the class with the most topics that are fiction

    @classmethod
    def learners(cls, problem: Problem) -> list[Learner]:
        counts = np.array(list(map(_fiction_topics, problem.topics)))
        if not counts.any() or "author" not in problem.evidence.texts:
            return []
        return [Fitted(cls(np.sqrt(counts / counts.max()).astype(np.float32)), VOTE)]

    def decision_function(self, features: Features) -> Scores:
        cues = _cues(features)
        return Scores(np.outer(cues, self.shares), cues > 0)

    def explain(self, features: Features, classes: np.ndarray) -> Explanation:
        said = _cues(features) * self.shares[classes] > 0
        return Explanation(topics=["a novel, by its title" * bool(own) for own in said])


def _fiction_topics(topics: list[str]) -> int:
    """0 for a class of one genre, such as "Science fiction", which is no home for every novel."""
    count = sum(bool(_FICTION.search(topic)) for topic in topics)
    return count if count > 2 or any(map(_FICTION.fullmatch, topics)) else 0


def _cues(features: Features) -> np.ndarray:
    """For each resource: 0 if it has more than a title and an author; else up to 2 for a novel."""
    evidence, cues = features.bags.evidence, np.zeros(len(features), np.float32)
    nothing = [""] * len(features)
    titles, authors, blurbs = (
        evidence.texts.get(s, nothing) for s in ("title", "author", "description")
    )
    for i in np.flatnonzero(np.diff(evidence.counts.indptr) == 0).tolist():
        if titles[i] and authors[i] and not blurbs[i]:
            short = ":" not in titles[i] and len(words(titles[i])) <= SHORT
            cues[i] = 2 if _SURELY.search(titles[i]) else short
    return cues
