"""The first stage: several scorers' best subjects, fused into each resource's candidates."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from tagshelf.core import archive
from tagshelf.features.bags import WORDS
from tagshelf.features.space import Features
from tagshelf.learning.answers import Reasons
from tagshelf.learning.products import described, fused, largest, top_products
from tagshelf.learning.reasons import reasons
from tagshelf.learning.scorers.base import BEST_FEW, Explanation, Scorer
from tagshelf.learning.scorers.names import NameMatch
from tagshelf.learning.scorers.neighbours import Centroids, Neighbours
from tagshelf.learning.scorers.shortlist_svm import ShortlistSVM

CANDIDATES = 60
LEADERS = 5  # candidates whose usual companions gain from them
USUAL_INTERCEPT = -7.0  # the logit of a subject for which no scorer speaks
WHOLE = 0.99  # of a name, to count as found
_KINDS = {kind.name: kind for kind in (ShortlistSVM, Neighbours, Centroids, NameMatch)}


class Member(NamedTuple):
    scorer: Scorer
    say: float  # its weight in the choice of candidates
    usual_vote: float  # what turns its margins into logits, until held-out resources tell better


class CandidateSubjects(NamedTuple):
    cells: sp.csr_array  # (resources, classes)
    predictors: np.ndarray  # (cells, predictors); the first is a logit under the usual votes


@dataclass
class Retriever:
    members: list[Member]
    sizes: np.ndarray  # (classes,): how many resources each was learned from
    companions: sp.csr_array  # (classes, classes): how often the one comes with the other

    def candidates(self, features: Features) -> CandidateSubjects:
        margins = [m.scorer.decision_function(features).margins for m in self.members]
        cells = fused(margins, [member.say for member in self.members], CANDIDATES)
        company = top_products(largest(cells, LEADERS), self.companions, BEST_FEW)
        views = [described(ranking, cells) for ranking in (*margins, company, cells)]
        votes = (m.usual_vote * view[0] for m, view in zip(self.members, views, strict=False))
        lengths = np.diff(features.bags[WORDS].counts.indptr).repeat(np.diff(cells.indptr))
        usual, sizes = sum(votes) + USUAL_INTERCEPT, self.sizes[cells.indices]
        columns = [usual, np.ones(cells.nnz), np.log(sizes + 0.5), np.log1p(lengths), *views]
        return CandidateSubjects(
            cells, np.ascontiguousarray(np.vstack(columns, dtype=np.float32).T)
        )

    def reasons(self, features: Features, classes: np.ndarray, names: list[str]) -> list[Reasons]:
        """For one class of each resource. `names` are those that the scorers match."""
        credit: dict[str, np.ndarray] = {}
        matched = np.full(len(classes), -1)
        for scorer, _, vote in self.members:
            for bag, amounts in scorer.explain(features, classes).credit.items():
                credit[bag] = credit.get(bag, 0) + vote * amounts
            if isinstance(scorer, NameMatch) and scorer.whole and WORDS in scorer.blocks:
                best, shares = scorer.best_names(features, classes)
                matched = np.where(shares >= WHOLE, best, -1)
        found = zip(reasons(features, Explanation(credit)), matched.tolist(), strict=True)
        return [own._replace(name=names[n]) if n >= 0 else own for own, n in found]

    def state(self) -> dict[str, Any]:
        members = [(m.scorer.name, m.scorer.state(), m.say, m.usual_vote) for m in self.members]
        companions = archive.packed(self.companions)
        return {"members": members, "sizes": self.sizes, "companions": companions}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Retriever":
        members = [
            Member(_KINDS[name].restore(own), *weights) for name, own, *weights in state["members"]
        ]
        return cls(members, state["sizes"], archive.sparse(*state["companions"]))
