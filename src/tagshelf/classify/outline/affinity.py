"""How well each phrase would do as the name of each resource's folder."""

import numpy as np

from tagshelf.classify.outline.phrases import Phrases
from tagshelf.features.embedding import embed
from tagshelf.features.encoder import Encoder
from tagshelf.features.weighting import document_frequency, idf, normalised, unit_rows, weighted
from tagshelf.folksonomy.evidence import Evidence

MENTION = 0.15  # added where a resource has the very phrase
CONTEXT = 0.75  # how much of a common phrase's meaning comes from its use in the pile


def affinities(phrases: Phrases, evidence: Evidence, encoder: Encoder | None) -> np.ndarray:
    """(resources, phrases): cosines, less each phrase's mean.

    A phrase stands for the centroid of the resources that have it, as in Rocchio's method, so
    `Rust` is near `borrow checker` whatever the encoder takes it for. One that suits the whole
    pile tells nothing apart, and taking off the mean leaves it nothing.
    """
    weights = phrases.weights
    if encoder:
        vectors = embed(encoder, evidence)
        meanings = encoder.encode([phrases.spelling(j) for j in range(weights.shape[1])])
        centroids = normalised(weights.T @ vectors)
        # A rare phrase is taken more at its word, or any word of a title would suit that title.
        uses = document_frequency(weights)[:, None]
        context = (CONTEXT * uses / (uses + 1)).astype(np.float32)
        cosines = vectors @ (context * centroids + (1 - context) * meanings).T
    else:
        words = unit_rows(weighted(weights, idf(document_frequency(weights), len(evidence))))
        cosines = (words @ unit_rows((weights.T @ words).tocsr()).T).toarray()
    cosines += MENTION * weights.toarray()
    return np.asarray(cosines - cosines.mean(axis=0), np.float32)
