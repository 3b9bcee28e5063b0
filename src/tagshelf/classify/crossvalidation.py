"""Answers for filed resources, from models that never saw their categories."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagshelf.classify.examples import Examples
from tagshelf.classify.model import Model
from tagshelf.classify.training import Training
from tagshelf.core import progress
from tagshelf.core.errors import InputError
from tagshelf.core.threads import cores, parallel_map
from tagshelf.folksonomy.collection import Collection
from tagshelf.learning import folds


class CrossValidation(NamedTuple):
    examples: Examples
    fold: np.ndarray  # of each filed resource; -1 is always learned from
    protocol: str

    @classmethod
    def of(cls, examples: Examples, collection: Collection) -> "CrossValidation":
        """On the data's `fold` column, or on folds that mirror the resources still to be filed."""
        if len(examples.labels) < 2:
            raise InputError(
                "Cross-validation needs two or more filed resources to check the answers against. "
                "File some with `tagshelf review`, or add a file that has categories."
            )
        if given := folds.given_folds(collection, collection.filed):
            return cls(examples, *given)
        random, filed = np.random.default_rng(examples.seed), np.arange(len(examples.labels))
        group, family = folds.groups(
            examples.copies, examples.families, filed, examples.others(filed), random
        )
        fold = folds.assign_folds(group, examples.labels.first, folds.FOLDS, random)
        return cls(
            examples, fold, folds.described(f"{len(np.unique(fold))}-fold cross-validation", family)
        )

    def models(self) -> Iterator[tuple[Model, np.ndarray]]:
        """Each fold's model, tuned and calibrated on the other folds, with the fold's examples."""
        numbers = np.unique(self.fold[self.fold >= 0])

        def train(number: int) -> tuple[Model, np.ndarray]:
            training = Training(self.examples, np.flatnonzero(self.fold != number))
            return training.model()[0], np.flatnonzero(self.fold == number)

        # Two at a time, since no fit keeps all cores busy throughout.
        trained = parallel_map(train, numbers, min(cores(), 2))
        return progress.track(trained, "Folds", len(numbers))
