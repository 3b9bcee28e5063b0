"""One fit: hold resources out, see how each learner does on them, then vote and calibrate."""

from dataclasses import replace

import numpy as np

from tagshelf.classify.examples import Examples
from tagshelf.classify.model import Model
from tagshelf.classify.precision import Hierarchy
from tagshelf.features.weighting import take_rows
from tagshelf.learning import folds
from tagshelf.learning.answers import Answers
from tagshelf.learning.calibration import Calibration
from tagshelf.learning.coverage import KINDS, RICH
from tagshelf.learning.ensemble import Ensemble
from tagshelf.learning.fallback import Fallback
from tagshelf.learning.held_out import HeldOut
from tagshelf.learning.scorers.base import Problem, Scorer, usual_votes
from tagshelf.learning.track_record import TrackRecord
from tagshelf.learning.validation import cross_fit

HELD_OUT = 4_000  # resources; more would tell little more
MOST_MARGINS = 3_000_000  # held-out resources times classes
FEWEST_TO_JUDGE = 500  # held-out resources, to learn votes from or tell whether the encoder pays
WORTH_ENCODING = 0.002, 4  # what it must add: to the accuracy, and in right answers beyond luck


class Training:
    """On the filed examples `rows`, for filing the examples `targets`, each given by place."""

    def __init__(
        self,
        examples: Examples,
        rows: np.ndarray | None = None,
        targets: np.ndarray | None = None,
        workers: int | None = None,
    ) -> None:
        rows = np.arange(len(examples.labels)) if rows is None else rows
        targets = examples.others(rows) if targets is None else targets
        labels, random = examples.labels.take(rows), np.random.default_rng(examples.seed)
        classes = labels.classes + sorted(examples.listed.difference(labels.classes))
        # `kept_apart` is the kind of family that validation does not split.
        group, self.kept_apart = folds.groups(
            examples.copies, examples.families, rows, targets, random
        )
        learned_from = np.append(rows, targets) if examples.design.semi_supervised else rows
        self.problem = Problem(
            space=examples.space,
            evidence=examples.evidence,
            rows=rows,
            targets=targets,
            labels=labels,
            vectors={name: take_rows(v, learned_from) for name, v in examples.vectors.items()},
            fold=_held_out_folds(group, labels.first, len(classes), random),
            classes=classes,
            topics=[examples.topics[path] for path in classes] if examples.topics else [],
            listed=np.array([path in examples.listed for path in classes]),
            seed=examples.seed,
        )
        self._examples, self._design, self._workers = examples, examples.design, workers

    def model(self) -> tuple[Model, Answers, np.ndarray]:
        """The calibrated model, its held-out answers, and which of `rows` those are for."""
        ensemble, held, votes = self._ensemble(validate=True)
        problem = self.problem
        sizes = np.zeros(len(problem.classes), np.float32)
        sizes[: len(problem.labels.classes)] = problem.labels.truth.sum(axis=0)
        model = Model(problem.classes, sizes, ensemble, *self._calibrate(held, votes))
        if 0 < len(problem.labels.classes) < len(problem.classes):
            model.fallback = Fallback.fit(problem, held.reach[held.real])
        real = np.flatnonzero(held.real)
        classes, margins, _ = held.shortlist(votes, real)
        coverage, blank = held.coverage.take(real), np.zeros(len(real), bool)
        answers = model.predict_proba(classes, margins, held.known[real], coverage, blank)
        return model, answers, held.resources[real]

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The best of the classes for the examples `rows`, with no work to spare."""
        ensemble = self._ensemble(self._design.voting.validates)[0]
        features = ensemble.space.features(self.problem.evidence.take(rows))
        scores, _ = ensemble.decision_function(features, ensemble.coverage(features))
        return scores.margins.argmax(axis=1)

    def _ensemble(self, validate: bool) -> tuple[Ensemble, HeldOut, np.ndarray]:
        """Also what its scorers made of the held-out resources, and their votes."""
        problem, rule = self.problem, self._design.voting
        learners = self._design.learners(problem)
        held, scorers = cross_fit(problem, learners, self._workers, validate)
        usual, unaided = usual_votes(learners)
        votes, space = rule.votes(problem, scorers, usual, held), problem.space
        # Encoding takes longer than all else, so once labels can do without it, it goes.
        plain = np.array([not scorer.uses_encoder for scorer in scorers])
        if not plain.all() and not problem.listed.any() and held.real.sum() >= FEWEST_TO_JUDGE:
            fewer: list[Scorer] = [scorer for scorer in scorers if not scorer.uses_encoder]
            without = held.of_learners(plain)
            own = rule.votes(problem, fewer, usual[plain], without)
            gain = held.soft_accuracy(votes) - without.soft_accuracy(own)
            if gain < WORTH_ENCODING[0] or gain * held.real.sum() < WORTH_ENCODING[1]:
                scorers, held, votes, unaided = fewer, without, own, unaided[plain]
                space = replace(space, encoder=None)
        ensemble = Ensemble.of(space, problem, scorers, votes, unaided, rule.by_batch)
        return ensemble, held, votes

    def _calibrate(
        self, held: HeldOut, votes: np.ndarray
    ) -> tuple[np.ndarray, list[Calibration], list[TrackRecord]]:
        """Where thin evidence begins for each kind, and each stratum's calibration and record."""
        sizes = [held.coverage.size[held.of_kind(kind)] for kind in KINDS]
        usual = np.array([np.median(size) if len(size) else 0 for size in sizes])
        thin = np.where(usual >= RICH, usual / 4, 0)
        strata, hierarchy = held.coverage.strata(thin), Hierarchy(self.problem.classes)
        described = bool(self.problem.listed.any())
        calibrations: list[Calibration] = []
        records: list[TrackRecord] = []
        for stratum in range(2 * len(KINDS)):
            is_thin, kind = divmod(stratum, len(KINDS))
            if is_thin and not thin[kind]:  # no resource will fall into it
                calibrations.append(calibrations[kind])
                records.append(records[kind])
                continue
            alike = (strata == stratum) & (~held.thinned | bool(is_thin))
            rows = held.rows_like(alike, held.coverage.kind == kind)
            coverage = held.coverage.take(rows)
            # Rows that are borrowed from another kind are scored with this kind's votes.
            classes, margins, right = held.shortlist(votes[[kind] * len(KINDS)], rows)
            calibrations.append(Calibration.fit(margins, right, coverage, described))
            ladder = hierarchy.climb(classes, calibrations[-1].predict_proba(margins, coverage))
            hits = hierarchy.climb(classes, right) > 0
            records.append(TrackRecord(ladder.astype(np.float32), hits, self._examples.from_queue))
        return thin, calibrations, records


def _held_out_folds(
    group: np.ndarray, classes: np.ndarray, n_classes: int, random: np.random.Generator
) -> np.ndarray:
    """Each resource's fold, or -1 if enough others are held out. Many resources make many folds."""
    if len(group) < 2:
        return np.full(len(group), -1)
    wanted = min(HELD_OUT, max(MOST_MARGINS // n_classes, FEWEST_TO_JUDGE))
    count = max(folds.FOLDS, len(group) // wanted)
    fold = folds.assign_folds(group, classes, count, random)
    return np.where(fold < round(wanted * count / len(group)), fold, -1)
