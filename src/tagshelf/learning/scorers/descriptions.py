"""Matching resources with the topics that describe each class. This needs no labels.

It is dataless classification (Chang et al., 2008). A class scores by a soft maximum over its
topics: a book on chess belongs with "Games" however little it has to do with the other games.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse as sp

from tagshelf.features.bags import GRAMS, TAG_WORDS, WORDS, Bags
from tagshelf.features.block import UNKNOWN, Block, Nonzeros
from tagshelf.features.embedding import unit_vectors
from tagshelf.features.space import Features
from tagshelf.features.weighting import per_cell, with_values
from tagshelf.features.words import words
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.learning.scorers.base import Explanation, Fitted, Learner, Problem, Scorer, Scores
from tagshelf.learning.scorers.meaning import RELATED, nearest_terms

PILE_TRUST = 0.4  # the power of a class's share of the pile that serves as its prior
WEIGHTS = {TAG_WORDS: 0.5, WORDS: 0.25, GRAMS: 0.25}  # a tag names a subject more often than not
_CHUNK = 1 << 21  # cosines that are held at once


@dataclass
class Topics(Scorer):
    temperature: ClassVar[float]  # of the soft maximum, in cosines
    # The vote turns margins into logits. Under it, mean confidence came near the accuracy on five
    # catalogues with nothing filed.
    vote: ClassVar[float]

    topics: list[str]  # every class's, one class after another
    indptr: np.ndarray  # where each class's topics start, and the last one's end
    offsets: np.ndarray  # (classes,)

    @abstractmethod
    def cosines(
        self, features: Features
    ) -> tuple[Callable[[slice], np.ndarray], np.ndarray | None]:
        """A function from some rows to their (resources, topics), and which resources are known."""

    def decision_function(self, features: Features) -> Scores:
        cosines, known = self.cosines(features)
        margins, highest = np.empty((len(features), len(self.offsets)), np.float32), []
        for rows in self._chunks(len(features)):
            some = cosines(rows)
            highest += some.max(axis=1).tolist()
            sums = np.add.reduceat(np.exp(some / np.float32(self.temperature)), self.indptr[:-1], 1)
            margins[rows] = self.temperature * np.log(sums) + self.offsets
        return Scores(margins, np.array(highest) >= RELATED if known is None else known)

    def _chunks(self, height: int) -> list[slice]:
        step = _CHUNK // len(self.topics) + 1
        return [slice(start, start + step) for start in range(0, height, step)]

    def _span(self, c: int) -> slice:
        return slice(self.indptr[c], self.indptr[c + 1])


@dataclass
class TopicWords(Topics):
    """By shared stems and letter runs, in any language."""

    name, temperature, vote = "topic words", 0.04, 23.0
    blocks: dict[str, dict[str, Any]]  # the topics' own terms: a `Block`'s state for each bag
    vectors: dict[str, sp.csr_array]  # for each of those, (terms, topics)

    @classmethod
    def learners(cls, problem: Problem) -> list[Learner]:
        if not problem.topics:
            return []
        topics, indptr, offsets = _flat(problem.topics)
        grammar = problem.space.analyzer.stop_words
        bare = [
            " ".join(word for word in words(topic) if word not in grammar) or topic
            for topic in topics
        ]
        bags = Bags(Evidence.of([[topic] for topic in bare]), problem.space.analyzer, {})
        blocks, vectors = {}, {}
        for name, weight in WEIGHTS.items():
            block = Block().fit(bags[name])
            matrix = block.nonzeros(bags[name], bags.evidence.taggers).matrix(len(block.terms))
            blocks[name], vectors[name] = block.state(), (matrix.T * weight).tocsr()
        scorer = cls(topics, indptr, offsets, blocks, vectors)._adapted(problem.pile)
        # Beside the encoder, shared words say little that it has not seen.
        return [Fitted(scorer, cls.vote / (5 if problem.space.encoder else 1))]

    def cosines(self, features: Features) -> tuple[Callable[[slice], np.ndarray], np.ndarray]:
        nonzeros = self._nonzeros(features)
        own = {name: nonzeros[name].matrix(len(self._blocks[name].terms)) for name in nonzeros}
        untagged = np.diff(nonzeros[TAG_WORDS].values.indptr) == 0
        stacked = sp.hstack(list(own.values()), format="csr")
        stacked.data *= per_cell(stacked, 1 / (1 - WEIGHTS[TAG_WORDS] * untagged))
        telling = map(features.space.analyzer.is_telling, features.bags[WORDS].terms)
        shared = np.fromiter(telling, bool) & (nonzeros[WORDS].features != UNKNOWN)
        # Even `IT` means something as a tag.
        known = (nonzeros[WORDS].values @ shared > 0) | (np.diff(own[TAG_WORDS].indptr) > 0)
        return lambda rows: (stacked[rows] @ self._stacked).toarray(), known

    def explain(self, features: Features, classes: np.ndarray) -> Explanation:
        own = self._nonzeros(features)[WORDS]
        terms, amounts = own.features[own.values.indices], np.zeros(own.values.nnz)
        if len(met := np.flatnonzero(terms != UNKNOWN)):
            weights = self._by_class[terms[met], per_cell(own.values, classes)[met]]
            amounts[met] = own.values.data[met] * weights
        return Explanation({WORDS: amounts})

    def _adapted(self, pile: Features) -> Self:
        """With the classes' shares of the pile as a prior: a step of Saerens et al.'s EM (2002)."""
        margins, known = self.decision_function(pile)
        odds = np.exp(self.vote * (margins - margins.max(axis=1, keepdims=True)))[known]
        # One imaginary resource in each class keeps a small pile from ruling any out.
        counts = (odds / odds.sum(axis=1, keepdims=True)).sum(axis=0) + 1
        offsets = PILE_TRUST * np.log(counts / counts.max()) / self.vote
        return replace(self, offsets=offsets.astype(np.float32))

    def _nonzeros(self, features: Features) -> dict[str, Nonzeros]:
        taggers = features.bags.evidence.taggers
        return {name: b.nonzeros(features.bags[name], taggers) for name, b in self._blocks.items()}

    @cached_property
    def _blocks(self) -> dict[str, Block]:
        return {name: Block.restore(state) for name, state in self.blocks.items()}

    @cached_property
    def _stacked(self) -> sp.csr_array:
        return sp.vstack(list(self.vectors.values()), format="csr")

    @cached_property
    def _by_class(self) -> sp.csr_array:
        """(terms, classes): a word's weight in a class's topics, which stops growing at one."""
        places = np.arange(len(self.topics))
        sums = self.vectors[WORDS] @ sp.csr_array((np.ones(len(places)), places, self.indptr)).T
        return with_values(sums := sums.tocsr(), np.minimum(sums.data / WEIGHTS[WORDS], 1))


@dataclass
class TopicMeanings(Topics):
    """By the sentence encoder, for which "cookery" is close to "recipes"."""

    name, temperature, vote, uses_encoder = "topic meanings", 0.075, 17.0, True
    embeddings: np.ndarray  # (topics, width), as float16

    @classmethod
    def learners(cls, problem: Problem) -> list[Learner]:
        if not problem.topics or not problem.space.encoder:
            return []
        topics, indptr, offsets = _flat(problem.topics)
        embeddings = unit_vectors(problem.space.encoder.encode_scheme(topics)).astype(np.float16)
        return [Fitted(cls(topics, indptr, offsets, embeddings), cls.vote)]

    def cosines(self, features: Features) -> tuple[Callable[[slice], np.ndarray], None]:
        return lambda rows: features.embeddings[rows] @ self._embeddings.T, None

    def explain(self, features: Features, classes: np.ndarray) -> Explanation:
        nearest = np.zeros(len(features), int)
        for c in np.unique(classes).tolist():
            cosines = features.embeddings[classes == c] @ self._embeddings[self._span(c)].T
            nearest[classes == c] = self.indptr[c] + cosines.argmax(axis=1)
        topics = [self.topics[t] for t in nearest.tolist()]
        return Explanation(nearest_terms(features, self._embeddings[nearest]), topics)

    @cached_property
    def _embeddings(self) -> np.ndarray:
        return self.embeddings.astype(np.float32)


def _flat(topics: list[list[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    indptr = np.cumsum([0, *map(len, topics)])
    return list(chain.from_iterable(topics)), indptr, np.zeros(len(topics), np.float32)
