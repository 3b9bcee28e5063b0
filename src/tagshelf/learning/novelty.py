"""Recognising resources that are unlike the labelled ones, as those of an unused category are.

Held-out resources vouch only for others like them. So a discriminator learns to tell the labelled
from the pile, and its odds give the ratio of their densities (Sugiyama et al., 2012, chapter 4).
Where the pile is denser than the labelled resources can account for, the excess are strangers.
"""

from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import scipy.sparse as sp

from tagshelf.features.bags import TAG_WORDS, TAGS, TEXT, Bag, Bags
from tagshelf.features.weighting import (
    damped,
    document_frequency,
    idf,
    top_k,
    unit_rows,
    weighted,
)
from tagshelf.learning.calibration import logistic_regression
from tagshelf.learning.coverage import BOTH, KINDS, ONLY_TAGS, ONLY_WORDS
from tagshelf.learning.folds import AUTHOR, FOLDS, TAGGER, Families

REFERENCE = 2_000  # labelled resources that a model keeps, to compare any pile with
BUCKETS = 1 << 14  # terms are hashed, since a stranger's are just those that the model lacks
MOST_TERMS = 80  # of a resource's tags, and of its text
FEWEST = 20  # resources on each side
RIDGE = 8.0
MARGIN = 0.1  # at STRICT, a resource must be this much more typical still, in log odds
MANY_CLASSES = 12
SLIVER = 0.02, 0.15  # of the pile; any less is no more than strangers that happen to look typical
# The density ratio counts as 1 at one of these quantiles of the labelled resources' typicality.
# The higher, the fewer strangers slip through, and the more that belong are held back with them.
OUTLIER, LENIENT, STRICT = 0.1, 0.22, 0.86
EXCESS = 0.06, 0.13  # shares of the pile between which a precision goes from LENIENT to STRICT
CLEAR_EXCESS = 0.16  # from which the outliers' confidence is lowered too


class Sketch(NamedTuple):
    """Some resources, hashed."""

    tags: sp.csr_array  # (resources, BUCKETS)
    texts: sp.csr_array
    family: np.ndarray | None = None  # each one's tagger, or else its author; -1 for none

    @classmethod
    def of(cls, bags: Bags, families: Families | None = None) -> "Sketch":
        family = next((families[n] for n in (TAGGER, AUTHOR) if families and n in families), None)
        tags = _hashed(bags[TAGS], b"#") + _hashed(bags[TAG_WORDS])
        return cls(top_k(tags, MOST_TERMS), top_k(_hashed(bags[TEXT]), MOST_TERMS), family)

    def families(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), -1) if self.family is None else self.family[rows]

    def view(self, kind: int, exactly: bool = True) -> tuple[np.ndarray, sp.csr_array]:
        """The resources with this kind of evidence, or with more; and that evidence alone."""
        tagged, written = np.diff(self.tags.indptr) > 0, np.diff(self.texts.indptr) > 0
        has, counts = {
            BOTH: (tagged & written, self.tags + self.texts),
            ONLY_TAGS: (tagged & ~(written & exactly), self.tags),
            ONLY_WORDS: (written & ~(tagged & exactly), self.texts),
        }[kind]
        return np.flatnonzero(has), counts[has]


@dataclass
class Discriminator:
    """Ridge regression, cross-fitted: a resource is scored by the fold that its terms hash to."""

    kind: int
    idf: np.ndarray  # (BUCKETS,)
    weights: np.ndarray  # (BUCKETS, FOLDS)
    intercepts: np.ndarray  # (FOLDS,)
    slope: float  # from a score to the log of the density ratio
    outlier: float  # the score under which confidence falls
    vouched: float  # the score under which a precision asks for more

    @classmethod
    def fit(
        cls, kind: int, reference: Sketch, pile: Sketch, n_classes: int
    ) -> "Discriminator | None":
        """None unless the pile clearly differs.

        The labelled resources are stripped to the pile's kind of evidence, so that a lack of tags
        alone makes no stranger.
        """
        (ours, known), (theirs, new) = reference.view(kind, exactly=False), pile.view(kind)
        if min(len(ours), len(theirs)) < FEWEST:
            return None
        counts = sp.vstack([known, new], format="csr")
        labelled = np.arange(counts.shape[0]) < len(ours)
        rarity = idf(document_frequency(counts), counts.shape[0])
        vectors, fold = unit_rows(weighted(counts, rarity)), _folds(counts)
        weights, intercepts, scores = _cross_fit(vectors, labelled, fold)
        # New taggers have their own words, and still the same subjects. So the excess is judged
        # with each family in one fold, and not at all if the pile does not name its families.
        own, other = reference.families(ours), pile.families(theirs)
        family, fair = np.append(own, other), scores
        if (family >= 0).any():
            fair = _cross_fit(vectors, labelled, np.where(family < 0, fold, family % FOLDS))[2]
        chance = (_inverse_size(own) + _inverse_size(other)) ** 0.5
        if (excess := _excess(fair[labelled], fair[~labelled], chance, n_classes)) is None:
            return None
        if _inverse_size(own) > 2 / len(own) and np.mean(other < 0) > 0.5:
            excess = 0
        standard = (scores - scores.mean()) / scores.std()
        slope = logistic_regression(np.stack([standard, np.ones(len(scores))], 1), labelled)[0]
        slope = max(float(slope / scores.std()), 1e-3)
        severity = float(np.interp(excess, EXCESS, (0, 1)))
        quantiles = OUTLIER, LENIENT + severity * (STRICT - LENIENT)
        outlier, vouched = np.quantile(scores[labelled], quantiles).tolist()
        outlier = outlier if excess >= CLEAR_EXCESS else -1e9
        # The less the two can be told apart, the more strangers hide among the most typical.
        return cls(
            kind, rarity, weights, intercepts, slope, outlier, vouched + severity * MARGIN / slope
        )

    def scores(self, counts: sp.csr_array) -> np.ndarray:
        sums = unit_rows(weighted(counts, self.idf)) @ self.weights + self.intercepts
        return np.asarray(sums[np.arange(len(sums)), _folds(counts)])


@dataclass
class Novelty:
    discriminators: list[Discriminator]  # for the kinds of evidence in which the pile differs

    @classmethod
    def fit(cls, reference: Sketch, pile: Sketch, n_classes: int) -> "Novelty":
        found = (Discriminator.fit(kind, reference, pile, n_classes) for kind in KINDS)
        return cls([discriminator for discriminator in found if discriminator])

    def ratios(self, bags: Bags) -> tuple[np.ndarray, np.ndarray]:
        """The chance that each resource is no stranger; and the same as a precision takes it."""
        ratios = np.ones((2, len(bags.evidence)))
        sketch = Sketch.of(bags) if self.discriminators else None
        for one in self.discriminators:
            assert sketch
            rows, counts = sketch.view(one.kind)
            above = one.scores(counts) - np.array([[one.outlier], [one.vouched]])
            ratios[:, rows] = np.exp(one.slope * np.minimum(above, 0))
        return ratios[0], ratios[1]

    def state(self) -> list[dict[str, Any]]:
        return list(map(vars, self.discriminators))

    @classmethod
    def restore(cls, state: list[dict[str, Any]]) -> "Novelty":
        return cls([Discriminator(**one) for one in state])


def _excess(labelled: np.ndarray, pile: np.ndarray, chance: float, n_classes: int) -> float | None:
    """The share of the pile that points to missing categories; None if the two are alike.

    `chance` is the root of the sum of the two samples' inverse sizes.
    """

    def density(quantile: float) -> float:
        """Of the pile among the most typical labelled resources; 1 if it is like them."""
        return float(np.mean(pile > np.quantile(labelled, quantile)) / (1 - quantile))

    excess = 0.75 * (1 - density(0.25))  # the pile's surplus in their least typical quarter
    if excess < 2.5 * (0.25 * 0.75) ** 0.5 * chance:  # standard errors
        return None
    # If many categories are in use and yet resemble only a sliver of the pile, someone has filed a
    # selection, such as the classics. That tells of the filer's choice, and little of the scheme.
    typical = np.count_nonzero(pile > np.quantile(labelled, 0.85))
    if n_classes >= MANY_CLASSES and typical > FEWEST / 2 and SLIVER[0] < density(0.85) < SLIVER[1]:
        return 0
    # Missing categories leave no labelled resource without its like in the pile. If some have
    # none, the two simply differ, as two authors do, and that explains some of the excess.
    return excess - EXCESS[0] * (density(0.95) < density(0.5) / 3)


def _inverse_size(family: np.ndarray) -> float:
    """One over the effective sample size (Kish, 1965), if relatives are half alike."""
    sizes = np.unique(family[family >= 0], return_counts=True)[1]
    return float(len(family) + (sizes * (sizes - 1)).sum() / 2) / len(family) ** 2


def _cross_fit(
    vectors: sp.csr_array, labelled: np.ndarray, fold: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each fold's weights and intercept, and the out-of-fold scores. The two sides weigh alike."""
    from scipy.sparse.linalg import lsqr

    X = sp.hstack([vectors, np.ones((len(labelled), 1), np.float32)], format="csr")
    root = np.where(labelled, 2 * labelled.mean(), 2 * (~labelled).mean()) ** -0.5
    scaled, targets = sp.diags_array(root) @ X, root * (labelled - 0.5)
    fits = (
        lsqr(scaled[fold != k], targets[fold != k], RIDGE**0.5, iter_lim=15) for k in range(FOLDS)
    )
    weights = np.stack([fit[0] for fit in fits], axis=1).astype(np.float32)
    return weights[:-1], weights[-1], (X @ weights)[np.arange(len(fold)), fold]


def _folds(counts: sp.csr_array) -> np.ndarray:
    """By content, so that a resource has the same fold in any batch, and so have its copies."""
    sums = np.append(0, counts.indices.cumsum(dtype=np.int64))
    return np.diff(sums[counts.indptr]) % FOLDS


def _hashed(bag: Bag, prefix: bytes = b"") -> sp.csr_array:
    encoded = map(str.encode, bag.terms, repeat("utf-8"), repeat("replace"))
    codes = np.fromiter(map(crc32, encoded, repeat(crc32(prefix))), np.uint32, len(bag.terms))
    counts, buckets = damped(bag.counts), (codes % BUCKETS).astype(np.int32)
    cells = counts.data, buckets[counts.indices], counts.indptr.copy()
    hashed = sp.csr_array(cells, (counts.shape[0], BUCKETS))
    hashed.sum_duplicates()
    return hashed
