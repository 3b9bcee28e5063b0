"""A resource's meaning as one vector, from the sentence encoder."""

from collections.abc import Iterator

import numpy as np

from tagshelf.core.html import html_text
from tagshelf.features.analyzer import ADDRESS_WORDS
from tagshelf.features.encoder import Encoder
from tagshelf.features.status import is_status
from tagshelf.features.weighting import damped, normalised, top_k
from tagshelf.features.words import words
from tagshelf.folksonomy.evidence import Evidence, used_columns

MOST_TAGS = 30  # of a resource, the commonest
TAGS_IN_TEXT = 12  # more would leave the encoder no room for the description
_BODY = ("description", "text", "html", "notes", "review", "anchor")
_LONGEST = 20_000  # characters of one text that are looked at


def embed(encoder: Encoder, evidence: Evidence) -> np.ndarray:
    """(resources, width): of length one, or zero for a resource with nothing to encode.

    Half comes from the title, tags and description read as one text, and half from the tags one by
    one. A list of tags is no sentence, and the encoder would heed only the first few.
    """
    evidence = evidence.without_tags(is_status)
    counts, used = used_columns(top_k(evidence.counts, MOST_TAGS))
    tags = damped(counts) @ encoder.encode([evidence.tags[j] for j in used.tolist()])
    return unit_vectors(encoder.encode(list(_texts(evidence))) + unit_vectors(tags))


def unit_vectors(rows: np.ndarray) -> np.ndarray:
    """At length one, in steps of 1/1024.

    Inner products of such vectors are exact in float32, so a resource's answer is the same in any
    batch, whatever order BLAS adds in. They also fit float16 without loss.
    """
    return np.asarray(np.round(normalised(rows) * 1024) / 1024, np.float32)


def _texts(evidence: Evidence) -> Iterator[str]:
    counts, texts = top_k(evidence.counts, TAGS_IN_TEXT), evidence.texts
    for i in range(len(evidence)):
        own = slice(counts.indptr[i], counts.indptr[i + 1])
        tags = counts.indices[own][np.argsort(-counts.data[own], kind="stable")]
        given = {source: column[i][:_LONGEST] for source, column in texts.items()}
        given["html"] = html_text(given.get("html", ""), " ")
        address = (word for word in words(given.get("url", "")) if word not in ADDRESS_WORDS)
        parts = [
            given.get("title") or " ".join(address),
            ", ".join(evidence.tags[j] for j in tags.tolist()),
            *map(given.get, _BODY),
        ]
        yield ". ".join(filter(None, parts))
