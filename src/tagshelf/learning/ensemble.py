"""A model's scorers, each with its votes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from tagshelf.features.space import Features, Space
from tagshelf.features.weighting import per_cell
from tagshelf.learning.coverage import Coverage
from tagshelf.learning.scorers import SCORERS
from tagshelf.learning.scorers.base import Explanation, Problem, Scorer, Scores
from tagshelf.learning.scorers.committee import Committee
from tagshelf.learning.scorers.linear import LinearScorer


@dataclass
class Ensemble:
    space: Space
    n_classes: int
    committee: Committee | None  # the linear scorers; none without labels
    scorers: list[Scorer]  # the others
    votes: np.ndarray  # theirs: (kinds of evidence, scorers)
    unaided: np.ndarray  # (scorers,): their votes with no labels; 0 for those that need some

    @classmethod
    def of(
        cls,
        space: Space,
        problem: Problem,
        scorers: list[Scorer],
        votes: np.ndarray,
        unaided: np.ndarray,
        by_batch: bool,
    ) -> "Ensemble":
        linear = [scorer for scorer in scorers if isinstance(scorer, LinearScorer)]
        others = [scorer for scorer in scorers if not isinstance(scorer, LinearScorer)]
        fused = np.array([isinstance(scorer, LinearScorer) for scorer in scorers])
        committee = Committee.of(linear, votes[:, fused], problem, by_batch) if linear else None
        return cls(
            space,
            len(problem.classes),
            committee,
            others,
            votes[:, ~fused].astype(np.float32),
            unaided[~fused],
        )

    def coverage(self, features: Features) -> Coverage:
        return Coverage.of(features, self._met)

    def decision_function(
        self, features: Features, coverage: Coverage
    ) -> tuple[Scores, np.ndarray | None]:
        """The scores; and the margins from the descriptions alone, if there are any."""
        total, known = np.zeros((len(features), self.n_classes), np.float32), coverage.familiar > 0
        described = np.zeros_like(total) if self.unaided.any() else None
        if self.committee:
            margins = self.committee.decision_function(features, coverage.kind)
            total[:, : margins.shape[1]] = margins
        for scorer, votes, alone in zip(self.scorers, self.votes.T, self.unaided, strict=True):
            margins, recognised = scorer.decision_function(features)
            total[:, : margins.shape[1]] += votes[coverage.kind, None] * margins
            known |= recognised
            if described is not None and alone:
                described += np.float32(alone) * margins
        return Scores(total, known), described

    def explain(self, features: Features, coverage: Coverage, classes: np.ndarray) -> Explanation:
        whole = Explanation()
        if self.committee:
            whole.credit = self.committee.explain(features, coverage.kind, classes)
        for scorer, votes in zip(self.scorers, self.votes.T, strict=True):
            part = scorer.explain(features, classes)
            pairs = zip_longest(whole.topics, part.topics, fillvalue="")
            whole.topics = [earlier or topic for earlier, topic in pairs]
            for name, amounts in part.credit.items():
                voted = amounts * per_cell(features.bags[name].counts, votes[coverage.kind])
                whole.credit[name] = whole.credit.get(name, 0) + voted
        return whole

    @cached_property
    def _met(self) -> dict[str, np.ndarray]:
        met = self.committee.met if self.committee else np.zeros(self.space.width, bool)
        return {name: np.append(met[span], False) for name, span in self.space.spans.items()}

    def state(self) -> dict[str, Any]:
        return {
            "committee": self.committee and self.committee.state(),
            "scorers": [[scorer.name, scorer.state()] for scorer in self.scorers],
            "votes": self.votes,
            "unaided": self.unaided,
        }

    @classmethod
    def restore(cls, state: dict[str, Any], space: Space, n_classes: int) -> "Ensemble":
        named = {scorer.name: scorer for scorer in SCORERS}
        scorers = [named[name].restore(own) for name, own in state["scorers"]]
        committee = state["committee"] and Committee.restore(state["committee"])
        return cls(space, n_classes, committee, scorers, state["votes"], state["unaided"])
