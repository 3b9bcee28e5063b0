"""A method of Zubiaga's thesis, as a setting of the classifier."""

import math
from dataclasses import dataclass

from tagshelf.core.errors import InputError
from tagshelf.svm.methods import METHODS

CHOICES = {
    "svm": tuple(METHODS),
    "sources": (
        "tags",
        "content",
        "reviews",
        "title",
        "author",
        "description",
        "html",
        "text",
        "anchor",
        "review",
        "notes",
    ),
    "representation": ("counts", "fractions", "binary", "ranks", "damped"),
    "weighting": ("none", "irf", "iuf", "ibf", "idf"),
    "committee": ("frozen", "batch"),
}


@dataclass(frozen=True)
class Method:
    """One SVM for each source; several make a committee that adds up their scaled margins."""

    svm: str = "1-step-mSVM"
    sources: tuple[str, ...] = ("tags",)
    representation: str = "counts"  # of tags; "damped" is log(1 + count)
    top_k: int | None = None  # each resource's commonest tags; None is its full tagging activity
    weighting: str = "none"  # of tags; "idf" is a smoothed "irf"
    unit: bool = True  # scale vectors to length one
    C: float | None = 1.0  # LIBLINEAR's cost; None chooses it by validation
    stem: bool = True  # of text
    min_df: float = 0.0  # drop words in a smaller share of the texts
    committee: str = "frozen"  # scale by the largest training margin, or by the batch's

    def __post_init__(self) -> None:
        sources = (self.sources,) if isinstance(self.sources, str) else self.sources
        object.__setattr__(self, "sources", tuple(dict.fromkeys(sources)))
        for name, choices in CHOICES.items():
            for value in (self.sources or [""]) if name == "sources" else [getattr(self, name)]:
                if value not in choices:
                    raise InputError(
                        f"{name} cannot be {value!r}. Choose from {', '.join(choices)}."
                    )
        if self.top_k is not None and self.top_k < 1:
            raise InputError("top_k must be at least 1.")
        if self.C is not None and not 0 < self.C < math.inf:
            raise InputError("C must be a number above zero.")
        if not 0 <= self.min_df < 1:
            raise InputError("min_df is a share of the texts, from 0 to below 1.")
