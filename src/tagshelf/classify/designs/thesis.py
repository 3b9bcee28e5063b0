"""A method of the thesis: an SVM for each source, in a committee of equal votes."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tagshelf.classify.method import Method
from tagshelf.core.errors import InputError
from tagshelf.core.threads import parallel_map
from tagshelf.features.bags import TAGS, Bags
from tagshelf.features.block import Block
from tagshelf.features.representations import UNITS
from tagshelf.features.space import Space
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.frequencies import frequencies
from tagshelf.learning.scorers.base import Learner, Problem
from tagshelf.learning.scorers.linear import LinearLearner
from tagshelf.learning.scorers.members import Parameters
from tagshelf.learning.voting import EqualVotes
from tagshelf.svm.methods import SEMI_SUPERVISED
from tagshelf.taxonomy import Category

COSTS = (0.01, 0.1, 0.3, 1, 3, 10, 100)  # that `--cost auto` tries


@dataclass(frozen=True)
class ThesisDesign:
    method: Method

    @property
    def voting(self) -> EqualVotes:
        return EqualVotes(by_batch=self.method.committee == "batch")

    @property
    def semi_supervised(self) -> bool:
        return self.method.svm in SEMI_SUPERVISED

    def most_tags(self, examples: int) -> None:
        return None

    def topics(self, collection: Collection) -> dict[Category, list[str]]:
        return {}

    def shape(self, space: Space, collection: Collection, categories: list[Category]) -> list[str]:
        space.analyzer, space.stem = replace(space.analyzer, porter=True), self.method.stem
        return []

    def fit_blocks(self, space: Space, bags: Bags, collection: Collection, n_classes: int) -> None:
        method = self.method
        for source in method.sources:
            if source == TAGS:
                block = Block(method.representation, method.weighting, method.top_k, method.unit)
                block = _over_folksonomy(block.fit(bags[source]), collection, space.merges)
            else:
                block = Block("counts", "irf", unit=method.unit)
                block.fit(bags[source], min_share=method.min_df)
            if not block.terms:
                have = ", ".join([TAGS] * bool(len(collection.tags)) + collection.text_sources)
                raise InputError(
                    f"The data has nothing for the source {source!r}. It has: {have or 'none'}. "
                    "Choose with --source."
                )
            space.blocks[source] = block

    def learners(self, problem: Problem) -> list[Learner]:
        svm, C = self.method.svm, self.method.C
        members = [
            Parameters(svm, {source: 1}, C or 1, tolerance=0.1, rescale=False)
            for source in self.method.sources
        ]
        if C is None:
            members = list(parallel_map(lambda member: _tuned(member, problem), members))
        return [LinearLearner(member, problem) for member in members]


def _tuned(member: Parameters, problem: Problem) -> Parameters:
    """With the cost that files most held-out resources rightly."""

    def hits(candidate: Parameters) -> int:
        learner, found = LinearLearner(candidate, problem), 0
        for fold in problem.folds:
            rows = np.flatnonzero(problem.fold == fold)
            held = {name: problem.vectors[name][rows] for name in member.blocks}
            best = learner.fit(problem.fold != fold).margins(held).argmax(axis=1)
            found += int(np.count_nonzero(problem.labels.truth[rows, best]))
        return found

    return max((replace(member, C=cost) for cost in COSTS), key=hits)


def _over_folksonomy(block: Block, collection: Collection, merges: dict[str, str]) -> Block:
    """The thesis's inverse frequencies count every bookmark, of filed resources or not."""
    if block.weighting not in UNITS:
        return block
    per_tag, total = frequencies(collection, UNITS[block.weighting])
    # Summed counts hide the users, but still tell how many bookmarks had each tag.
    summed = block.weighting == "ibf" and total > len(collection)
    if block.weighting != "irf" and not (len(collection.users) or summed):
        raise InputError(
            f"TF-{block.weighting.upper()} needs to know who gave each tag, and the data has no "
            "user column. Use --weighting irf."
        )
    table = pl.DataFrame(
        {"tag": collection.tags.replace(merges) if merges else collection.tags, "n": per_tag}
    )
    sums = table.group_by("tag").sum()
    found = pl.Series(block.terms, dtype=pl.String).replace_strict(
        sums["tag"], sums["n"], return_dtype=pl.Float64
    )
    return replace(block, frequency=np.minimum(found.to_numpy(), total), total=total)
