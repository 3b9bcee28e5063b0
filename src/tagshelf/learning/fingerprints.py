"""Knowing a resource that a model has learned from, so that it is never scored on it."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from tagshelf.core.errors import InputError
from tagshelf.folksonomy.evidence import Evidence

START = 20_000  # characters that tell a text: long ones often share a cover page or a licence


def fingerprints(keys: Iterable[str], evidence: Evidence) -> np.ndarray:
    """(resources, 2): hashes of a resource under its own key, and of its content under any key.

    The first also has the title, or else the content, since two catalogues may both count from 1.
    """
    sums = np.append(np.uint64(0), _hashes(evidence.tags)[evidence.counts.indices].cumsum())
    texts = {source: _hashes(column) for source, column in evidence.texts.items()}
    written = sum(texts.values(), np.zeros(len(evidence), np.uint64))
    content, titles = np.diff(sums[evidence.counts.indptr]) + written, texts.get("title", 0)
    own = _hashes(keys) + np.where(titles, titles, content)
    # Different resources often have the same tags, but seldom the same text too.
    return np.stack([own, np.where(written, content, own)], axis=1)


def unlearned(keys: Iterable[str], evidence: Evidence, learned: np.ndarray) -> np.ndarray:
    """The places of the resources that have none of the `learned` fingerprints."""
    return np.flatnonzero(~np.isin(fingerprints(keys, evidence), learned).any(axis=1))


def saved_model_protocol(given: int, scored: int) -> str:
    """How a model was tested on the unlearned among `given` resources. There must be some."""
    if not scored:
        raise InputError(
            "The model has learned from every one of these resources, so a score would flatter "
            "it. Give resources that it has not seen, or leave out --model."
        )
    protocol = "a saved model on the given data"
    if left_out := given - scored:
        protocol += f", less the {left_out:,} that it learned from"
    return protocol


def _hashes(texts: Iterable[str]) -> np.ndarray:
    """Of each text's start; 0 for an empty one."""
    starts = (text[:START].encode(errors="replace") for text in texts)
    digests = (blake2b(start, digest_size=8).digest() if start else bytes(8) for start in starts)
    return np.frombuffer(b"".join(digests), "<u8")
