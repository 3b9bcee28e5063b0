"""The measures of the docs. They are computed here, so that tagshelf does not mark its own work."""

import numpy as np
import polars as pl
from filing import ABOVE, FILED, RIGHT
from sklearn.metrics import f1_score

BINS, TOP = 10, 5


def accuracy(rows):
    return rows.select(RIGHT.mean()).item()


def macro_f1(rows):
    """No answer is wrong, but is not one more class."""
    classes = sorted({*rows["truth"], *rows["category"]} - {""})
    return f1_score(rows["truth"], rows["category"], labels=classes, average="macro")


def calibration_error(rows, right=RIGHT):
    """How far confidence is from the share right, on average over tenths of the answers."""
    ordered = rows.sort("confidence", maintain_order=True)
    gaps = ordered.select(pl.col("confidence") - right).to_series().to_numpy()
    return np.mean([abs(part.mean()) for part in np.array_split(gaps, min(BINS, len(gaps)))])


def kept(rows):
    """In words: how many were filed, and how many of those rightly."""
    filed = rows.filter(FILED)
    if filed.is_empty():
        return "nothing filed"
    right = filed.select(ABOVE.mean()).item()
    return f"{right:.1%} right of {filed.height / rows.height:.0%} filed"


def f1_at_5(suggested, true):
    """The mean over documents. Giving fewer than five suggestions earns nothing."""
    pairs = zip(suggested, true, strict=True)
    return np.mean([2 * len({*ours[:TOP]} & {*own}) / (TOP + len({*own})) for ours, own in pairs])
