"""Training an indexer: scorers without some resources, a reranker on those, scorers on all."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tagshelf.core import progress
from tagshelf.core.errors import InputError
from tagshelf.core.threads import parallel_map
from tagshelf.features.analyzer import Analyzer
from tagshelf.features.bags import GRAMS, WORDS
from tagshelf.features.space import Features
from tagshelf.features.weighting import only_cells, per_cell, take_rows, with_values
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.index.model import SubjectModel, ranked
from tagshelf.index.reranker import NETWORKS, Reranker
from tagshelf.index.retriever import CandidateSubjects, Member, Retriever
from tagshelf.index.subjects import Subjects, TagScheme, check_memory, evidence_of, names_of
from tagshelf.index.terms import OPENING, SubjectSpace
from tagshelf.learning import folds
from tagshelf.learning.duplicates import duplicates
from tagshelf.learning.products import largest, places, top_products, values_at
from tagshelf.learning.scorers.inverted import side_by_side
from tagshelf.learning.scorers.names import NameMatch
from tagshelf.learning.scorers.neighbours import Centroids, Neighbours, champion_lists, votes
from tagshelf.learning.scorers.shortlist_svm import ShortlistSVM
from tagshelf.learning.scorers.weights import compact
from tagshelf.taxonomy import Vocabulary

HELD_OUT = 8_000  # resources, about: the reranker gains little from more
MOST_TARGETS = 4_000  # of the resources with no subjects, sampled to tell what they are like
BATCH = 2_000  # resources
RIVAL_NEIGHBOURS = 60  # a resource is a negative example for the subjects of so many neighbours,
RIVALS, NAMED_RIVALS = 50, 10  # at most so many; and for so many whose names it has
COMPANIONS = 30  # for each subject
# How names are matched: the block, whether by the share that is present, the say, the usual vote.
# Says and votes are round guesses. Votes only matter until some resources can be held out.
NAME_MATCHES = (
    (WORDS, False, 0.4, 2.0),
    (WORDS, True, 0.4, 1.0),
    (OPENING, True, 0.4, 1.0),
    (GRAMS, False, 0.6, 3.0),
    (GRAMS, True, 0.4, 0.5),
)


class HeldOutSuggestions(NamedTuple):
    """Suggestions for resources from which neither the scorers nor the reranker had learned."""

    truth: sp.csr_array  # (resources, classes)
    classes: np.ndarray  # see `ranked`
    chances: np.ndarray


class SubjectTraining:
    """What all fits on one collection share."""

    def __init__(
        self, collection: Collection, subjects: Subjects, language: str | None, seed: int
    ) -> None:
        self.subjects, self.seed, size = subjects, seed, len(subjects.rows)
        names, owners = names_of(subjects.scheme, subjects.classes)
        check_memory(collection, subjects, len(names))
        random = np.random.default_rng(seed)
        others = np.delete(np.arange(len(collection), dtype=np.int32), subjects.rows)
        rows = np.append(subjects.rows, np.sort(random.permutation(others)[:MOST_TARGETS]))
        with progress.task("Counting tags and words"):
            self.evidence = evidence_of(collection, rows, isinstance(subjects.scheme, TagScheme))
            if self.evidence.blank[: size or None].all():
                raise InputError(
                    "The resources have no text to go by. Check that their ids match those in "
                    "the other files; `tagshelf fetch` downloads the pages of bare links."
                )
            self.space = SubjectSpace(Analyzer.of(self.evidence, language), drops_statuses=True)
            if isinstance(scheme := subjects.scheme, Vocabulary):
                spoken = scheme.in_language(self.space.analyzer.languages[0])
                self.subjects = replace(subjects, scheme=spoken)
                names, owners = names_of(spoken, subjects.classes)  # its captions come first
            self.space.dropped_tags = collection.dropped_tags
            self.space.approved_merges = collection.merges
            bags = self.space.bags(_with_titles(self.evidence, names))
            self.space.fit(bags)
            vectors = Features(self.space, bags).vectors
            del bags
            copies = duplicates(self.evidence, vectors[WORDS][: len(rows)])
        found = folds.families(collection, rows, self.evidence)
        mine, targets = np.split(np.arange(len(rows)), [size])
        self._group, self.kept_apart = folds.groups(copies, found, mine, targets, random)
        self._matchers = [
            Member(NameMatch.fit(block, vectors[block][len(rows) :], owners, whole), say, vote)
            for block, whole, say, vote in NAME_MATCHES
        ]
        self._X = side_by_side({n: v[:size] for n, v in vectors.items()}, self.space.factors)
        self._find_rivals(vectors[WORDS][:size])

    def model(self) -> tuple[SubjectModel, HeldOutSuggestions]:
        size = len(self.subjects.rows)
        count = max(folds.FOLDS, size // HELD_OUT)
        wanted = min(count, max(round(HELD_OUT * count / max(size, 1)), 1))
        rows, found = [np.empty(0, int)], []
        for held, retriever in self.without_folds(count, wanted):
            rows.append(held)
            found += self._candidates(retriever, held)
            del retriever  # or it would stay in memory while the next is trained
        with progress.task("Learning"):
            retriever = self._retriever(np.ones(size, bool))
            found = found or self._candidates(retriever, rows[0])
            held, cells = np.concatenate(rows), sp.vstack([c.cells for c in found], format="csr")
            truth, predictors = self.subjects.truth[held], np.vstack([c.predictors for c in found])
            part = per_cell(cells, np.unique(self._group[held], return_inverse=True)[1] % NETWORKS)
            right = values_at(truth, cells) > 0
            reranker, chances = Reranker.fit(predictors, right, places(cells), part, self.seed)
        subjects = self.subjects
        model = SubjectModel(subjects.scheme, subjects.classes, self.space, retriever, reranker)
        return model, HeldOutSuggestions(truth, *ranked(cells, chances))

    def without_folds(self, count: int, wanted: int) -> Iterator[tuple[np.ndarray, Retriever]]:
        """For the first `wanted` of `count` folds: its resources, and what the others teach."""
        truth, random = self.subjects.truth, np.random.default_rng(self.seed)
        fold = folds.assign_folds(self._group, truth.indices[truth.indptr[:-1]], count, random)
        for number in progress.track(np.unique(fold)[:wanted], "Validating", wanted):
            yield np.flatnonzero(fold == number), self._retriever(fold != number)

    def _candidates(self, retriever: Retriever, rows: np.ndarray) -> list[CandidateSubjects]:
        def find(some: np.ndarray) -> CandidateSubjects:
            return retriever.candidates(self.space.features(self.evidence.take(some)))

        return list(parallel_map(find, batches(rows)))

    def _find_rivals(self, words: sp.csr_array) -> None:
        """Each resource's nearest others, and the subjects that it names. Neither needs labels."""
        index, matcher = champion_lists(self._X), self._matchers[0].scorer
        assert isinstance(matcher, NameMatch)

        def find(start: int) -> tuple[sp.csr_array, sp.csr_array]:
            some = slice(start, start + BATCH)
            near = top_products(self._X[some], index, RIVAL_NEIGHBOURS + 1)
            own = per_cell(near, np.arange(start, start + near.shape[0]))
            named = largest(matcher.margins({WORDS: words[some]}), NAMED_RIVALS)
            return only_cells(near, near.indices != own), named

        starts = range(0, max(words.shape[0], 1), BATCH)
        found = progress.track(parallel_map(find, starts), "Finding neighbours", len(starts))
        self._near, self._named = (sp.vstack(m, format="csr") for m in zip(*found, strict=True))

    def _retriever(self, chosen: np.ndarray) -> Retriever:
        """From the resources where `chosen` is true. Nothing of the others' subjects is read."""
        truth, members = self.subjects.truth[chosen], self._matchers
        sizes = np.bincount(truth.indices, minlength=truth.shape[1]).astype(np.int32)
        if len(self.subjects.rows):
            rivals = self._rivals(chosen, truth)
            X, factors = take_rows(self._X, np.flatnonzero(chosen)), self.space.factors
            members = [
                Member(ShortlistSVM.fit(factors, X, truth, rivals), 1, 4),
                Member(Neighbours.fit(factors, X, truth), 1.5, 3),
                Member(Centroids.fit(factors, X, truth), 1.5, 3),
                *members,
            ]
        return Retriever(members, sizes, _companions(truth, sizes))

    def _rivals(self, chosen: np.ndarray, truth: sp.csr_array) -> sp.csr_array:
        """(chosen resources, classes): those of each one's neighbours, and those that it names."""

        def find(rows: np.ndarray) -> sp.csr_array:
            near = votes(self._near[rows][:, chosen])
            return top_products(near, truth, RIVALS) + self._named[rows]

        return sp.vstack(list(map(find, batches(np.flatnonzero(chosen)))), format="csr")


def batches(rows: np.ndarray) -> list[np.ndarray]:
    """At least one, though it may be empty."""
    return np.array_split(rows, len(rows) // BATCH + 1)


def _companions(truth: sp.csr_array, sizes: np.ndarray) -> sp.csr_array:
    """The share of each subject's resources that have another, smoothed towards none."""
    both = top_products(truth.T.tocsr(), truth, COMPANIONS + 1)
    both = only_cells(both, both.indices != per_cell(both, np.arange(len(sizes))))
    return compact(with_values(both, both.data / per_cell(both, sizes + 2)))


def _with_titles(evidence: Evidence, titles: list[str]) -> Evidence:
    """With a further resource for each title, so that names and texts share their terms."""
    counts, blanks = evidence.counts.copy(), [""] * len(titles)
    counts.resize(len(evidence) + len(titles), counts.shape[1])
    texts = {source: column + blanks for source, column in evidence.texts.items()}
    texts["title"] = evidence.texts.get("title", [""] * len(evidence)) + titles
    taggers = np.append(evidence.taggers, np.zeros(len(titles)))
    return replace(evidence, counts=counts, taggers=taggers, texts=texts)
