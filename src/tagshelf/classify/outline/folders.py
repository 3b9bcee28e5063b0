"""Choosing the folders' names, their topics, and the folders above them."""

from collections.abc import Iterator
from math import ceil, sqrt

import numpy as np

from tagshelf.classify.outline.phrases import Phrases
from tagshelf.features.weighting import document_frequency, normalised

FITS = 0.15  # the affinity from which a resource belongs under a name
RELATED = 0.08  # the mean affinity from which a phrase describes a folder
MOST_FOLDERS = 50  # a person must be able to read through them
HANDFUL = 30  # resources; among so few, one that is like no other may have a folder to itself
NEAR = 0.3  # in a handful, the share of its best affinity that a resource needs with its folder
BETTER = 1.5  # how much better a new name must suit resources, to split their folder
MOST_TOPICS = 10  # about as many as describe a class of Dewey


def choose_names(affinity: np.ndarray) -> dict[int, np.ndarray]:
    """Phrases that between them suit the pile best, each with the resources that it suits best.

    This is facility location, for which the greedy choice is near the best (Nemhauser et al.,
    1978). Names come before clusters, as in Lingo (Osiński et al., 2004), so none lacks a name.
    """
    size = len(affinity)
    # Among a handful the best of a few names may still be poor, so the bar is higher.
    least = np.maximum(affinity.max(axis=1) * NEAR * (size <= HANDFUL), FITS)
    best, names = least, list[int]()
    # The square root is the rule of thumb for a number of clusters. It is too few for 20 links.
    while len(names) < min(sqrt(size) + 5, MOST_FOLDERS):
        gains = np.maximum(affinity - best[:, None], 0)
        if size <= HANDFUL:  # only the homeless count, so that no folder is split
            worth = (affinity * (gains > 0))[best <= least].sum(axis=0)
        else:
            gains *= (affinity > BETTER * best[:, None]) | (best <= least)[:, None]
            worth = gains.sum(axis=0) * (np.count_nonzero(gains, axis=0) > 1)
        if worth.max() <= 0:
            break
        names.append(int(worth.argmax()))
        best = np.maximum(best, affinity[:, names[-1]])
    if not names:
        return {}
    home = np.where(best > least, affinity[:, names].argmax(axis=1), -1)
    return {name: np.flatnonzero(home == i) for i, name in enumerate(names) if i in home}


def choose_topics(
    members: dict[int, np.ndarray], profiles: np.ndarray, phrases: Phrases
) -> Iterator[list[int]]:
    """For each folder, its name and then the phrases that suit it better than any other folder.

    `profiles` is (folders, phrases): the mean affinity of each folder's resources.
    """
    owners = profiles.argmax(axis=0)
    owners[list(members)] = -1
    for i, (name, rows) in enumerate(members.items()):
        # In a large folder, a word that only one resource has is there by chance.
        recurs = document_frequency(phrases.weights[rows]) > (len(rows) > MOST_TOPICS)
        ranked = _ranked(profiles[i], (owners == i) & recurs & (profiles[i] > RELATED), phrases)
        yield phrases.distinct([name, *ranked], MOST_TOPICS)


def choose_parents(
    columns: np.ndarray, profiles: np.ndarray, phrases: Phrases
) -> Iterator[tuple[list[int], list[int]]]:
    """Groups of folders, each with one or two phrases to name it. Some folders are in none.

    `columns` is (resources, folders): the affinities of their names. Ward's method (1963) joins
    those that suit the same resources. A group that no phrase suits stays at the top level.
    """
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import

    vectors = normalised(columns.T)
    labels = fcluster(linkage(vectors, "ward"), ceil(2 * sqrt(len(vectors))), "maxclust")
    significant = 2 / sqrt(len(columns))  # two standard errors of a correlation
    for label in np.unique(labels):
        group = np.flatnonzero(labels == label)
        others = normalised(vectors[group].sum(axis=0) - vectors[group])
        group = group[(vectors[group] * others).sum(axis=1) > significant]
        if len(group) < 2:
            continue
        scores = np.quantile(profiles[group], 0.25, axis=0)  # one in four may be an odd one out
        if ranked := _ranked(scores, scores > RELATED, phrases):
            yield group.tolist(), phrases.joined(sorted(phrases.distinct(ranked, 2)))


def _ranked(scores: np.ndarray, eligible: np.ndarray, phrases: Phrases) -> list[int]:
    order = np.argsort(-scores * phrases.familiarity, kind="stable")
    return list(order[eligible[order]].tolist())
