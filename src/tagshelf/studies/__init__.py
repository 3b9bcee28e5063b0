"""The papers' experiments, composed from the product's own parts."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from tagshelf.core.errors import InputError

if TYPE_CHECKING:
    from tagshelf.folksonomy.collection import Collection
    from tagshelf.studies.outcome import Outcome

# Each name's function of a collection and a plan, loaded when it runs, and what it compares.
STUDIES = {
    "svm": ("thesis.svm", "six multiclass SVMs, supervised and semi-supervised"),
    "representations": ("thesis.representations", "seven ways to turn tags into a vector"),
    "sources": ("thesis.sources", "tags against content and reviews"),
    "committees": ("thesis.committees", "every committee of those sources"),
    "top-k": ("thesis.top_k", "how many of a resource's tags to keep"),
    "weighting": ("thesis.weighting", "TF-IRF, TF-IUF, TF-IBF, damping and merged tags"),
    "users": ("users.users", "Categorizers' tags against Describers'"),
    "interests": ("interests.interests", "Godoy's one-class filters, on tags and on text"),
}


def study(
    name: str,
    collection: "Collection",
    *,
    sizes: Sequence[int] = (),
    runs: int | None = None,
    seed: int = 0,
    C: float | None = 1.0,
) -> "Outcome":
    """Run one of `STUDIES`. Without `sizes` and `runs` it follows its paper."""
    from tagshelf.studies.outcome import Plan

    if name not in STUDIES:
        raise InputError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    if min(sizes, default=1) < 1 or (runs is not None and runs < 1):
        raise InputError("A study's sizes and runs must be at least 1.")
    module, function = STUDIES[name][0].split(".")
    run = getattr(import_module(f"{__name__}.{module}"), function)
    return run(collection, Plan(tuple(sorted(set(sizes))), runs, seed, C))
