"""Cross-fitting: each learner's margins for resources that it did not learn from."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from tagshelf.core import progress
from tagshelf.core.threads import parallel_map
from tagshelf.features.bags import Bags
from tagshelf.features.space import Features
from tagshelf.learning.ablations import ablations
from tagshelf.learning.coverage import Coverage
from tagshelf.learning.fallback import reach
from tagshelf.learning.held_out import ENOUGH, HeldOut
from tagshelf.learning.scorers.base import BEST_FEW, Learner, Problem, Scorer, usual_votes

MOST_ABLATED = 2_000  # held-out resources that are also tried with less to go on
ABLATED_MARGINS = 400_000  # those times classes, for each learner and ablation
BATCH_MARGINS = 400_000  # resources times classes that are scored at once


class _Version(NamedTuple):
    """The held-out resources, or one of their ablations."""

    resources: np.ndarray
    bags: Bags
    real: bool
    thinned: bool


def cross_fit(
    problem: Problem, learners: list[Learner], workers: int | None = None, validate: bool = True
) -> tuple[HeldOut, list[Scorer]]:
    """What the learners make of each fold, and their scorers once fitted on all labels."""
    folds, everyone = problem.folds if validate else [], np.ones(len(problem.rows), bool)
    masks = [*(problem.fold != fold for fold in folds), everyone]
    jobs = [(learner, chosen) for chosen in masks for learner in learners]
    # While one fold is scored, the next is learned.
    fitted = parallel_map(lambda job: job[0].fit(job[1]), jobs, workers, ahead=len(learners))
    fits = progress.track(fitted, "Learning", len(jobs))
    parts: list[HeldOut] = []
    versions = list(_versions(problem)) if folds else []
    for chosen in masks[:-1]:
        scorers = list(islice(fits, len(learners)))
        parts += _scored(problem, learners, scorers, chosen, versions)
    return HeldOut.joined(parts, len(learners), min(len(problem.classes), BEST_FEW)), list(fits)


def _versions(problem: Problem) -> Iterator[_Version]:
    random, held = np.random.default_rng(problem.seed), np.flatnonzero(problem.fold >= 0)
    most = int(np.clip(ABLATED_MARGINS // len(problem.classes), ENOUGH, MOST_ABLATED))
    some = np.sort(random.permutation(held)[:most])
    yield _Version(held, problem.space.bags(problem.evidence.take(problem.rows[held])), True, False)
    for lesser, thinned in ablations(problem.evidence.take(problem.rows[some]), random):
        yield _Version(some, problem.space.bags(lesser), False, thinned)


def _scored(
    problem: Problem,
    learners: list[Learner],
    scorers: list[Scorer],
    chosen: np.ndarray,
    versions: list[_Version],
) -> Iterator[HeldOut]:
    """The resources that are not `chosen`, a batch at a time."""
    truth, width = problem.labels.truth, len(problem.classes)
    usual, unaided = usual_votes(learners)
    met = {name: np.append(own, False) for name, own in problem.met(chosen).items()}
    labelled = chosen @ truth > 0
    # Without this fold, a class that only it has would not exist, unless it is listed.
    absent = np.flatnonzero(~labelled & ~problem.listed[: len(labelled)])
    for resources, bags, real, thinned in versions:
        places, step = np.flatnonzero(~chosen[resources]), BATCH_MARGINS // width + 1
        for start in range(0, len(places), step):
            rows = places[start : start + step]
            features = Features(problem.space, bags.take(rows, problem.space.blocks))
            margins = np.zeros((len(scorers), len(rows), width), np.float32)
            recognised = np.zeros(margins.shape[:2], bool)
            for i, scorer in enumerate(scorers):
                own, recognised[i] = scorer.decision_function(features)
                if usual[i]:  # the class sizes have no usual vote, and may count against
                    own[:, absent] = own.min(axis=1, keepdims=True) - 1
                margins[i, :, : own.shape[1]] = own
            candidates = _candidates(margins, usual)
            right = np.zeros((len(rows), width), bool)
            right[truth[resources[rows]].nonzero()] = True
            yield HeldOut(
                candidates,
                np.take_along_axis(margins, candidates[None], 2) if width > BEST_FEW else margins,
                recognised,
                np.take_along_axis(right, candidates, 1),
                reach(_summed(margins, unaided), labelled) if unaided.any() else np.ones(len(rows)),
                Coverage.of(features, met),
                resources[rows],
                np.full(len(rows), real),
                np.full(len(rows), thinned),
            )


def _candidates(margins: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Each resource's best few classes under the usual votes, with no look at the truth."""
    _, height, width = margins.shape
    if width <= BEST_FEW:
        return np.tile(np.arange(width), (height, 1))
    return np.sort(np.argpartition(-_summed(margins, usual), BEST_FEW)[:, :BEST_FEW])


def _summed(margins: np.ndarray, votes: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("s,src->rc", votes.astype(np.float32), margins))
