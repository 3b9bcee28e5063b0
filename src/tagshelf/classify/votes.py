"""How much each member of a committee counts."""

import numpy as np

from tagshelf.classify.members import PRIOR, Recipe

SHORTLIST = 8  # classes per resource that have a chance
FORGIVENESS = 0.6  # 0 would be the log loss, which a few misfiled resources dominate
USUAL_VOTE = 2.0  # what a member gets while there is little to judge it by
RESTRAINT = 0.03


def learned_votes(margins: np.ndarray, right: np.ndarray, recipes: list[Recipe]) -> np.ndarray:
    """Votes under which the sum of held-out margins (members, resources, classes) is most right.

    Maximises the sum of p ** FORGIVENESS, with p the softmax of the right classes: the
    generalised cross entropy, a smooth stand-in for accuracy.
    """
    from scipy.optimize import minimize

    prior = np.array([recipe.learner == PRIOR for recipe in recipes])
    usual = np.where(prior, 0, USUAL_VOTE)
    if not margins.shape[1]:
        return usual
    if right.shape[1] > SHORTLIST:
        promise = margins.sum(axis=0) + 1e3 * right
        short = np.argpartition(-promise, SHORTLIST, axis=1)[:, :SHORTLIST]
        margins, right = (
            np.take_along_axis(margins, short[None], 2),
            np.take_along_axis(right, short, 1),
        )
    margins, right = margins.transpose(0, 2, 1).astype(float, order="C"), right.T

    def loss(votes: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.einsum("m,mcr->cr", votes, margins)
        chances = np.exp(scores - scores.max(axis=0))
        chances /= chances.sum(axis=0)
        hit = np.maximum((chances * right).sum(axis=0), 1e-30)
        slope = chances * (1 - right / hit) * hit**FORGIVENESS
        value = (1 - hit**FORGIVENESS).sum() / FORGIVENESS + RESTRAINT * np.square(
            votes - usual
        ).sum()
        return value, np.einsum("mcr,cr->m", margins, slope) + 2 * RESTRAINT * (votes - usual)

    # No member is silenced, since it may be the only one to know a resource. Class sizes may count
    # against a class: SVMs lean towards large ones.
    bounds = [(None if free else 0.05, None) for free in prior]
    return np.asarray(minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x)


def equal_vote(margins: np.ndarray) -> float:
    """The thesis's rule: a member's margins are divided by the largest of them."""
    largest = float(margins.max(initial=0)) or float(np.abs(margins).max(initial=0))
    return 1 / (largest or 1)
