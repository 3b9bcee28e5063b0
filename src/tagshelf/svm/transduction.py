"""The transductive SVM of Joachims (1999), which also chooses labels for an unlabelled pool:

    min  |w|^2 / 2 + C * sum(labelled slacks) + C* * sum(unlabelled slacks)

The pool keeps the labelled rows' share of positives. Pairs of its labels are switched while that
lowers the objective, and C* grows to C slowly, so that early guesses do not harden.
"""

import numpy as np

from tagshelf.svm.hinge import Hinge

FIRST_SHARE, GROWTH = 1e-5, 1.5  # of C* in C, as in SVM-light


def transduce(problem: Hinge, pool: np.ndarray, C: float, max_switches: int = 100) -> None:
    """Bring the `pool` rows of a solved problem, whose costs are 0 so far, into play.

    `max_switches` limits the refits for each value of C*.
    """
    positive, negative = (problem.costs[problem.signs == sign].sum() for sign in (1, -1))
    if not (len(pool) and positive and negative):
        return
    U = problem.X[pool]
    ranking = np.argsort(-(U @ problem.weights), kind="stable")
    problem.signs[pool] = -1
    problem.signs[pool[ranking[: round(len(pool) * positive / (positive + negative))]]] = 1
    # One pair at a time would take time quadratic in the pool, so large pools switch several.
    at_once = -(-len(pool) // 2000)
    share = FIRST_SHARE
    while True:
        balance = np.where(problem.signs[pool] > 0, negative / positive, 1)
        problem.costs[pool] = C * share * balance
        problem.solve()
        for _ in range(max_switches):
            positives, negatives = _inverted(U @ problem.weights, problem.signs[pool], at_once)
            if not len(positives):
                break
            problem.switch(pool[positives], pool[negatives])
            problem.solve()
        if share == 1:
            return
        share = min(share * GROWTH, 1)


def _inverted(scores: np.ndarray, signs: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest positives and the highest negatives, paired while the positive scores lower."""
    low, high = scores[signs > 0].min(initial=np.inf), scores[signs < 0].max(initial=-np.inf)
    positives = np.flatnonzero((signs > 0) & (scores < high))
    negatives = np.flatnonzero((signs < 0) & (scores > low))
    limit = min(limit, len(positives), len(negatives))
    positives = positives[np.argsort(scores[positives], kind="stable")[:limit]]
    negatives = negatives[np.argsort(-scores[negatives], kind="stable")[:limit]]
    inverted = scores[positives] < scores[negatives]
    return positives[inverted], negatives[inverted]
