"""Scoring an indexer on folds that the user chose. Each fold gets a whole training of its own."""

from dataclasses import replace

import numpy as np

from tagshelf.core import progress
from tagshelf.core.threads import parallel_map
from tagshelf.folksonomy.collection import Collection
from tagshelf.index.evaluation import DEPTH, IndexingEvaluation, thresholds_of, track_record
from tagshelf.index.model import Cutoff
from tagshelf.index.subjects import Subjects, TagScheme, evidence_of
from tagshelf.index.training import SubjectTraining, batches


def cross_validate(
    collection: Collection,
    subjects: Subjects,
    fold: np.ndarray,
    protocol: str,
    language: str | None,
    seed: int,
) -> IndexingEvaluation:
    """`fold` has a number for each of `subjects.rows`; -1 is always learned from."""
    every, tags = subjects.with_listed(collection.depth), isinstance(subjects.scheme, TagScheme)
    place = {path: c for c, path in enumerate(every.classes)}

    def test(number: int) -> list[tuple[np.ndarray, ...]]:
        nonlocal every
        others = subjects.only(fold != number).with_listed(collection.depth)
        model, held_out = SubjectTraining(collection, others, language, seed).model()
        every = replace(every, scheme=model.scheme)  # with labels in the texts' language
        places = np.array([place[path] for path in model.classes], np.int32)
        thresholds = thresholds_of(track_record(*held_out))

        def answer(rows: np.ndarray) -> tuple[np.ndarray, ...]:
            found = model.answer(evidence_of(collection, rows, tags), Cutoff(DEPTH), False)
            return rows, places[found.classes], found.probabilities, thresholds.repeat(len(rows), 0)

        return list(parallel_map(answer, batches(subjects.rows[fold == number])))

    numbers = np.unique(fold[fold >= 0])
    parts = [part for n in progress.track(numbers, "Folds", len(numbers)) for part in test(n)]
    rows, classes, chances, thresholds = map(np.concatenate, zip(*parts, strict=True))
    truth = every.of_resources(rows)
    return IndexingEvaluation.of(
        truth, classes, chances, every.classes, every.scheme, protocol, thresholds
    )
