"""Text to words, and words to counts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

import numpy as np
import scipy.sparse as sp

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: no spaces
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # which \w leaves out
_ASCII_WORD = re.compile(r"[a-z]+(?:\+\+|#)?|[0-9]+")
_WORD = re.compile(rf"(?:[^\W\d_]|[{_MARKS}])+(?:\+\+|#)?|\d+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_BREAKS = bytes(c for c in range(128) if not chr(c).isalnum() and chr(c) not in "+#")
_PLAINER = bytes.maketrans(_BREAKS, b" " * len(_BREAKS)).lower()
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.-]+")


def words(text: str) -> list[str]:
    """Case-folded runs of letters or digits; pairs of characters where a script has no spaces."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = unicodedata.normalize("NFKC", text).casefold()
    runs = _UNSPACED_RUN.findall(text)
    pairs = [run[i : i + 2] for run in runs for i in range(max(len(run) - 1, 1))]
    return _WORD.findall(_UNSPACED_RUN.sub(" ", text) if runs else text) + pairs


def pieces(text: str) -> list[bytes]:
    """The text cut at ASCII spaces and punctuation: quick, and no word is lost or changed by it."""
    return text.encode(errors="replace").translate(_PLAINER).split()


def without_addresses(text: str) -> str:
    """The text less its URLs and e-mail addresses."""
    return _ADDRESS.sub(" ", text)


@dataclass
class Tokens:
    """The words of some texts, in order. Text `i` is `terms[ids[indptr[i]:indptr[i + 1]]]`."""

    ids: np.ndarray
    indptr: np.ndarray
    terms: list[str]

    @classmethod
    def of(cls, texts: Iterable[str], split: Callable[[str], list[Any]] = words) -> "Tokens":
        numbers: defaultdict[Any, int] = defaultdict(count().__next__)
        ids: list[int] = []
        sizes, each = [0], map(split, texts)
        while some := list(islice(each, 100)):  # a step of a loop costs as much as a short text
            ids += map(numbers.__getitem__, chain.from_iterable(some))
            sizes += map(len, some)
        return cls(np.array(ids, np.int32), np.cumsum(sizes, dtype=np.int32), list(numbers))

    def renamed(self, names: list[str]) -> "Tokens":
        """With a new name for each term. Equal names merge, and "" drops the term."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__, {"": -1})
        ids = np.fromiter(map(numbers.__getitem__, names), np.int32, len(names))[self.ids]
        kept = np.flatnonzero(ids >= 0)
        return Tokens(
            ids[kept], np.searchsorted(kept, self.indptr).astype(np.int32), list(numbers)[1:]
        )

    def stemmed(self, stems: Callable[[list[str]], list[str]]) -> "Tokens":
        return self.renamed(stems(self.terms))

    def without(self, unwanted: frozenset[str]) -> "Tokens":
        return self.renamed(["" if term in unwanted else term for term in self.terms])

    def counts(self) -> sp.csr_array:
        """Texts by `terms`."""
        parts = np.ones(len(self.ids), np.float32), self.ids.copy(), self.indptr.copy()
        counts = sp.csr_array(parts, (len(self.indptr) - 1, len(self.terms)))
        counts.sum_duplicates()
        return counts
