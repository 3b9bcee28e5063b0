"""How much each scorer counts: votes learned on held-out resources, or the thesis's equal ones."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tagshelf.learning.coverage import KINDS
from tagshelf.learning.held_out import HeldOut
from tagshelf.learning.scorers.base import Problem, Scorer

CONTENDERS = 24  # candidates of each resource that votes are learned on; the rest have no chance
Q = 0.6  # of the loss; 0 would be the log loss, which a few misfiled resources dominate
L2_PENALTY = 0.015  # on straying from the usual votes
LEAST_VOTE = 0.05  # no scorer is silenced, since it may be the only one to know a resource


class VotingRule(Protocol):
    @property
    def by_batch(self) -> bool:
        """Whether the votes are set anew by each batch of answers."""

    @property
    def validates(self) -> bool:
        """Whether it needs held-out resources."""

    def votes(
        self, problem: Problem, scorers: list[Scorer], usual: np.ndarray, held: HeldOut
    ) -> np.ndarray:
        """(kinds of evidence, scorers)"""


class LearnedVotes:
    """Stacking (Wolpert, 1992), with a weight for each scorer and kind of evidence."""

    by_batch, validates = False, True

    def votes(
        self, problem: Problem, scorers: list[Scorer], usual: np.ndarray, held: HeldOut
    ) -> np.ndarray:
        chosen = map(held.of_kind, KINDS)
        return np.stack(
            [learned_votes(held.margins.take(r, 1), held.right[r], usual) for r in chosen]
        )


@dataclass
class EqualVotes:
    """The thesis's committee (Zubiaga, 2011, chapter 5), scaled on the training data."""

    by_batch: bool = False
    validates = False

    def votes(
        self, problem: Problem, scorers: list[Scorer], usual: np.ndarray, held: HeldOut
    ) -> np.ndarray:
        if len(scorers) == 1:
            return np.ones((len(KINDS), 1))
        features = problem.space.features(problem.evidence.take(problem.rows))
        votes = [equal_vote(scorer.decision_function(features).margins) for scorer in scorers]
        return np.tile(votes, (len(KINDS), 1))


def equal_vote(margins: np.ndarray) -> float:
    """A member's margins are divided by the largest of them."""
    largest = float(margins.max(initial=0)) or float(np.abs(margins).max(initial=0))
    return 1 / (largest or 1)


def learned_votes(margins: np.ndarray, right: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Votes under which the sum of held-out margins (scorers, resources, classes) is most right.

    They minimise the generalised cross entropy (Zhang and Sabuncu, 2018), a smooth stand-in for
    the error rate: the sum of (1 - p ** Q) / Q, with p the softmax of the right classes. A scorer
    whose `usual` vote is 0 may also count against a class.
    """
    from scipy.optimize import minimize

    if not margins.shape[1]:
        return usual
    # The contenders must be chosen without a look at the truth. If the right class were forced in
    # among them, the votes would learn to find it by its being out of place.
    promise = np.einsum("s,src->rc", usual.astype(np.float32), margins)
    contenders = np.argpartition(-promise, min(CONTENDERS, right.shape[1]) - 1)[:, :CONTENDERS]
    hits = np.take_along_axis(right, contenders, 1).T
    some = np.take_along_axis(margins, contenders[None], 2).transpose(0, 2, 1).astype(float, "C")

    def loss(votes: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.einsum("s,scr->cr", votes, some)
        chances = np.exp(scores - scores.max(axis=0))
        chances /= chances.sum(axis=0)
        p, strayed = np.maximum((chances * hits).sum(axis=0), 1e-30), votes - usual
        slope = chances * (1 - hits / p) * p**Q
        value = (1 - p**Q).sum() / Q + L2_PENALTY * strayed @ strayed
        return value, np.einsum("scr,cr->s", some, slope) + 2 * L2_PENALTY * strayed

    bounds = [(LEAST_VOTE if vote else None, None) for vote in usual]
    votes = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x
    return _or_the_best_alone(votes, margins, right)


def _or_the_best_alone(votes: np.ndarray, margins: np.ndarray, right: np.ndarray) -> np.ndarray:
    """If one scorer clearly beats the sum, by McNemar's test, it gets nearly all the say."""
    rows = np.arange(len(right))
    summed = np.einsum("s,src->rc", votes.astype(np.float32), margins)
    together = right[rows, summed.argmax(axis=1)]
    alone = right[rows, margins.argmax(axis=2)]
    best = int(alone.sum(axis=1).argmax())
    lead = int(alone[best].sum()) - int(together.sum())
    if lead <= 2 * np.count_nonzero(alone[best] != together) ** 0.5:
        return votes
    return np.where(np.arange(len(votes)) == best, summed.std() / margins[best].std(), votes / 100)
