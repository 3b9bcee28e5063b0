"""How good some suggestions were. The measures and their names are those of `annif eval`."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from tagshelf.learning.products import values_at
from tagshelf.learning.track_record import TrackRecord
from tagshelf.taxonomy import Category, Scheme

CUTS = 1, 3, 5
DEPTH = 10  # suggestions that are scored for each resource, as in Annif
PRECISIONS = 0.5, 0.7, 0.8, 0.9, 0.95
BINS = 10  # equally full, of the first five suggestions


@dataclass(frozen=True)
class IndexingEvaluation:
    protocol: str
    resources: int
    measures: dict[str, float]  # means over the resources, such as "F1@5" and "NDCG"
    calibration_error: float
    reliability: list[dict[str, float]]  # confidence and right, for each bin
    precisions: list[dict[str, Any]]  # what --precision would give
    subjects: list[dict[str, Any]]  # among the first five suggestions; the commonest first

    @classmethod
    def of(
        cls,
        truth: sp.csr_array,
        classes: np.ndarray,
        chances: np.ndarray,
        paths: list[Category],
        scheme: Scheme,
        protocol: str,
        thresholds: np.ndarray,
    ) -> "IndexingEvaluation":
        """From ones (resources, `paths`), and ranked classes with chances (resources, ranks).

        `thresholds` are for each of PRECISIONS: a row of them, or a row for each resource.
        """
        if not truth.shape[0]:
            return cls(protocol, 0, {}, 0, [], [], [])
        classes, chances = classes[:, :DEPTH], chances[:, :DEPTH]
        right, given = _were_right(truth, classes, chances), chances > 0
        true, measures = np.diff(truth.indptr), {}
        for k in CUTS:
            hits, made = right[:, :k].sum(axis=1), given[:, :k].sum(axis=1)
            measures[f"Precision@{k}"] = hits / np.maximum(made, 1)
            measures[f"Recall@{k}"] = hits / true
            measures[f"F1@{k}"] = 2 * hits / (made + true)
        discount = 1 / np.log2(np.arange(max(true.max(), DEPTH)) + 2)
        for name, k in ("NDCG@5", 5), ("NDCG@10", DEPTH), ("NDCG", len(discount)):
            ideal = discount.cumsum()[np.minimum(true, k) - 1]
            measures[name] = right[:, :k] @ discount[: min(k, DEPTH)] / ideal
        first = given & (np.arange(DEPTH) < 5)
        bins = _reliability(chances[first], right[first])
        gaps = [abs(own["confidence"] - own["right"]) for own in bins]
        return cls(
            protocol,
            len(true),
            {name: float(values.mean()) for name, values in measures.items()},
            float(np.mean(gaps or 0)),
            bins,
            [
                _promise(precision, chances >= thresholds[:, [k]], right, truth.nnz)
                for k, precision in enumerate(PRECISIONS)
            ],
            _by_subject(truth, classes[first], right[first], paths, scheme),
        )

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def track_record(truth: sp.csr_array, classes: np.ndarray, chances: np.ndarray) -> TrackRecord:
    classes, chances = classes[:, :DEPTH], chances[:, :DEPTH]
    right, given = _were_right(truth, classes, chances), chances > 0
    return TrackRecord(chances[given][:, None], right[given][:, None])


def thresholds_of(record: TrackRecord) -> np.ndarray:
    """(1, PRECISIONS)"""
    return np.column_stack([record.thresholds(precision) for precision in PRECISIONS])


def _were_right(truth: sp.csr_array, classes: np.ndarray, chances: np.ndarray) -> np.ndarray:
    indptr = np.arange(len(classes) + 1) * classes.shape[1]
    cells = sp.csr_array((chances.ravel(), classes.ravel(), indptr), truth.shape)
    return (values_at(truth, cells).reshape(classes.shape) > 0) & (chances > 0)


def _reliability(chances: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    bins = filter(len, np.array_split(np.argsort(chances, kind="stable"), BINS))
    return [{"confidence": float(chances[b].mean()), "right": float(right[b].mean())} for b in bins]


def _promise(precision: float, kept: np.ndarray, right: np.ndarray, true: int) -> dict[str, Any]:
    return {
        "asked": precision,
        "resources": float(kept.any(axis=1).mean()),
        "recall": float(right[kept].sum() / true),
        "precision": float(right[kept].mean()) if kept.any() else None,
    }


def _by_subject(
    truth: sp.csr_array, given: np.ndarray, right: np.ndarray, paths: list[Category], scheme: Scheme
) -> list[dict[str, Any]]:
    true, made, hits = (
        np.bincount(classes, minlength=len(paths)).tolist()
        for classes in (truth.indices, given, given[right])
    )
    met = sorted(np.union1d(truth.indices, given).tolist(), key=lambda c: (-true[c], -made[c]))
    return [
        {
            "category": scheme.format(paths[c]),
            "label": scheme.caption(paths[c]),
            "resources": true[c],
            "suggested": made[c],
            "precision": hits[c] / max(made[c], 1),
            "recall": hits[c] / max(true[c], 1),
            "f1": 2 * hits[c] / (made[c] + true[c]),
        }
        for c in met
    ]
