"""Why: the tags and words behind an answer, and those that tell each class."""

from typing import NamedTuple

import numpy as np

from tagshelf.features.bags import TAGS
from tagshelf.features.space import Features
from tagshelf.features.weighting import largest_first, per_cell, top_k
from tagshelf.learning.answers import Reasons
from tagshelf.learning.coverage import ONLY_TAGS, ONLY_WORDS
from tagshelf.learning.scorers.base import Explanation, Problem
from tagshelf.learning.scorers.committee import Committee

NAMED = 5  # tags and words among a resource's reasons
FAINT = 0.1  # of the strongest term's weight; weaker ones are not worth naming
TELLING = 20  # tags kept for each class
MOST_TELLING = 20_000  # of the commonest tags are looked at
SPELLED_BY = 5_000  # resources, whose texts show how each stem is written


class Contributions(NamedTuple):
    """An entry for each tag and word of each resource."""

    row: np.ndarray
    term: np.ndarray  # its place in `names`
    weight: np.ndarray  # what it added to the best class's lead over the average class
    names: list[str]  # tags, and then words
    n_tags: int


def contributions(features: Features, explanation: Explanation) -> Contributions:
    """The scorers' credit, passed back from stems and letter runs to what was written."""
    tags, spellings = features.bags.tags, features.space.spellings
    rows, places, weights = [np.empty(0, np.int32)], [np.empty(0, np.int32)], [np.empty(0)]
    names = list(map(spellings.get, tags.terms, tags.terms))
    for bag, amounts in features.bags.credit(explanation.credit).items():
        rows.append(per_cell(bag.counts, np.arange(len(features), dtype=np.int32)))
        places.append(bag.counts.indices + (0 if bag is tags else len(names)))
        weights.append(amounts)
        names += [] if bag is tags else bag.terms
    row, term, weight = np.concatenate(rows), np.concatenate(places), np.concatenate(weights)
    return Contributions(row, term, weight, names, len(tags.terms))


def reasons(features: Features, explanation: Explanation) -> list[Reasons]:
    row, term, weight, names, n_tags = contributions(features, explanation)
    telling = np.ones(len(names), bool)
    telling[n_tags:] = list(map(features.space.analyzer.is_telling, names[n_tags:]))
    weight = weight * telling[term]
    strongest = np.zeros(len(features))
    np.maximum.at(strongest, row, weight)
    kept = np.flatnonzero(weight > FAINT * strongest[row])
    kept = kept[largest_first(row[kept], weight[kept])]
    kept = kept[np.arange(len(kept)) - row[kept].searchsorted(row[kept]) < NAMED]
    named, indptr = (
        term[kept].tolist(),
        row[kept].searchsorted(np.arange(len(features) + 1)).tolist(),
    )
    found = []
    for i, topic in enumerate(explanation.topics or [""] * len(features)):
        own = named[indptr[i] : indptr[i + 1]]
        words = list({names[j]: None for j in own if j >= n_tags})  # two scorers may name one
        found.append(Reasons([names[j] for j in own if j < n_tags], words, topic))
    return found


def telling_terms(committee: Committee | None, problem: Problem) -> list[list[tuple[str, float]]]:
    """For each class, the tags that add most to the margins of its own labelled resources.

    Where there are no tags, words stand in.
    """
    space, truth = problem.space, problem.labels.truth
    found: list[list[tuple[str, float]]] = [[] for _ in problem.classes]
    if not committee:
        return found
    name = TAGS if TAGS in space.blocks else next(iter(space.blocks))
    block = space.blocks[name]
    common = np.sort(np.argsort(-block.frequency, kind="stable")[:MOST_TELLING])
    if name == TAGS:
        shown = {j: space.spellings.get(block.terms[j], block.terms[j]) for j in common.tolist()}
    else:
        some = problem.rows[:: len(problem.rows) // SPELLED_BY + 1]
        written = space.bags(problem.evidence.take(some)).spellings()
        shown = {j: written.get(block.terms[j], "") for j in common.tolist()}
        common = common[[bool(word) and space.analyzer.is_telling(word) for word in shown.values()]]
    kind = ONLY_TAGS if name == TAGS else ONLY_WORDS
    sums = (truth.T.tocsr() @ problem.vectors[name][: truth.shape[0]])[:, common]
    features = common[sums.indices] + space.spans[name].start
    sums.data *= committee.weights_at(features, per_cell(sums, np.arange(sums.shape[0])), kind)
    best, sizes = top_k(sums.sorted_indices(), TELLING).tocoo(), truth.sum(axis=0)
    for loss, c, j in sorted(zip((-best.data).tolist(), best.row, common[best.col], strict=True)):
        if loss < 0:
            found[c].append((shown[j], -loss / float(sizes[c])))
    return found
