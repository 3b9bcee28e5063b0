"""Godoy's experiments: one-class SVMs on tags and on text, over ν, γ and personomy size."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.core.progress import track
from tagshelf.features.weighting import document_frequency
from tagshelf.folksonomy.collection import Collection
from tagshelf.interests import SOURCES, TAG_FILTERS, VECTORS
from tagshelf.interests.one_class import Boundary, default_gamma, inner_products
from tagshelf.interests.representation import Representation, english, full_pages
from tagshelf.studies.outcome import Comparison, Outcome, Plan, Table
from tagshelf.studies.trials import Default, Trial, choose

USERS, RUNS = 200, 10
NUS, GAMMAS = [i / 10 for i in range(1, 10)], [i / 10 for i in range(1, 11)]
BEST_NU, BEST_GAMMA, AUTO = 0.2, 1.0, 0.0
SIZES = (300, 600, 1000, 2000)
EVERYTHING, DEFAULT = "accept everything", "tagshelf's default"
MEASURES = ("precision", "recall", "f1", "accuracy")
Row = dict[str, Any]


def interests(collection: Collection, plan: Plan) -> Outcome:
    """`plan.sizes` are the personomy sizes at which the last comparison splits the users."""
    runs = plan.runs or RUNS
    texts, usable, notes = _material(collection)
    taggers = np.concatenate([part.taggers() for part in collection.parts()] or [np.zeros(0)])
    has_tags = bool((taggers > 1).any()) or not texts
    trials, chosen = choose(
        collection, usable & (taggers > 1) if has_tags else usable, USERS, plan.seed
    )
    default, frames, features = Default(collection), [], []
    for trial in track(trials, "Testing users", len(trials)):
        community, splits = trial.community(collection), list(trial.splits(runs, plan.seed))
        rows: list[Row] = []
        for how, vectors in _vectors(trial, community if has_tags else None, texts):
            used = np.count_nonzero(document_frequency(vectors[: len(trial.own)]))
            features.append({"method": _name(how), "features": used})
            rows += _sweep(how, vectors, splits)
        for run, yes in enumerate(default.decisions(trial, community, splits), 1):
            rows.append({"method": DEFAULT, "run": run, **measures(yes)})
            rows.append({"method": EVERYTHING, "run": run, **measures(np.ones_like(yes))})
        names = {"user": collection.users[trial.user], "donor": collection.users[trial.donor]}
        about = {name: pl.lit(value) for name, value in (names | {"size": len(trial.own)}).items()}
        frames.append(pl.DataFrame(rows).with_columns(**about))
    results = pl.concat(frames)
    protocol = (
        f"Each of {len(trials):,} users' bookmarks were split {runs} times, 70% to learn from and "
        "30% to test on. As many test resources came from a donor: a user who shares no resource "
        "and no tag with them. Neither's own tags describe any resource. Such negatives are easy, "
        "so every figure flatters. Runs are averaged, then users. γ = 0 stands for 1/features."
    )
    comparisons = list(_comparisons(results, plan.sizes or SIZES))
    tables = [_features(pl.DataFrame(features))]
    return Outcome("Filtering by interests", protocol, results, comparisons, notes + chosen, tables)


def measures(yes: np.ndarray) -> dict[str, float]:
    """Of the decisions on a test set whose first half is interesting. Selecting none scores 0."""
    half, selected = len(yes) // 2, int(yes.sum())
    found = int(yes[:half].sum())
    return {
        "precision": found / max(selected, 1),
        "recall": found / half,
        "f1": 2 * found / (selected + half),
        "accuracy": (found + half - (selected - found)) / len(yes),
    }


def _material(collection: Collection) -> tuple[dict[str, sp.csr_array], np.ndarray, list[str]]:
    """Vectors for each text source that most resources have, and which resources may be used."""
    has = full_pages(collection).select(pl.all() != "")
    sources = [source for source in SOURCES[1:] if 2 * has[source].sum() > len(collection)]
    hows = [Representation(source) for source in sources]
    texts = {how.source: how.vectors(how.counts(collection)[0]) for how in hows}
    usable, notes = np.ones(len(collection), bool), []
    if "text" in texts:
        usable = has["text"].to_numpy() & english(collection)
        notes.append(f"Left out {(~usable).sum():,} resources with no text, or none in English.")
    if missing := [source for source in SOURCES[1:] if source not in texts]:
        notes.append(f"Most resources lack these, so they were not tested: {', '.join(missing)}.")
    return texts, usable, notes


def _vectors(
    trial: Trial, community: Collection | None, texts: dict[str, sp.csr_array]
) -> Iterator[tuple[Representation, sp.csr_array]]:
    for source, vectors in texts.items():
        yield Representation(source), vectors[trial.resources]
    if community is not None:
        for plain in (Representation(tag_filter=name) for name in TAG_FILTERS):
            counts = plain.counts(community)[0][trial.resources]
            for how in (replace(plain, vector=vector) for vector in VECTORS):
                yield how, how.vectors(counts)


def _sweep(
    how: Representation, vectors: sp.csr_array, splits: list[tuple[np.ndarray, np.ndarray]]
) -> Iterator[Row]:
    gammas = GAMMAS if how.tag_filter == "raw" else [BEST_GAMMA]
    settings = [*product(NUS, [AUTO]), *product([BEST_NU], gammas)]
    for run, (train, test) in enumerate(splits, 1):
        own = vectors[train]
        within, across = inner_products(own, own), inner_products(vectors[test], own)
        auto = default_gamma(own)
        for nu, gamma in settings:
            yes = Boundary.fit(within, nu, gamma or auto).decide(across) > 0
            yield {"method": _name(how), "nu": nu, "gamma": gamma, "run": run, **measures(yes)}


def _name(how: Representation) -> str:
    if how.source != "tags":
        return how.source
    return how.vector if how.tag_filter == "raw" else f"{how.vector}, {how.tag_filter}"


def _comparisons(results: pl.DataFrame, sizes: tuple[int, ...]) -> Iterator[Comparison]:
    method, nu, gamma = pl.col("method"), pl.col("nu"), pl.col("gamma")
    fixed, raw = results.filter(nu.is_null()), ~method.str.contains(",")

    def compare(
        title: str, rows: pl.DataFrame, x: str, label: str, measure: str = "f1"
    ) -> Comparison:
        return Comparison(title, rows, EVERYTHING, measure, x, label, unit="user")

    def swept(title: str, rows: pl.DataFrame, x: str, label: str) -> Iterator[Comparison]:
        if rows.height:
            flat = fixed.drop(x).join(rows.select(pl.col(x).unique().sort()), how="cross")
            yield compare(title, pl.concat([rows, flat.select(rows.columns)]), x, label)

    by_nu = results.filter(gamma == AUTO)
    yield from swept("Every source, by nu", by_nu.filter(raw), "nu", "ν")
    for vector in VECTORS:
        rows = by_nu.filter(method.str.starts_with(vector))
        yield from swept(f"Tag filters on {vector} vectors, by nu", rows, "nu", "ν")
    yield from swept("Every source, by gamma", results.filter(raw, gamma > AUTO), "gamma", "γ")

    best = pl.concat([results.filter(raw, gamma == BEST_GAMMA), fixed])
    long = best.unpivot(MEASURES, index=["method", "user"], variable_name="of", value_name="score")
    yield compare("The paper's best setting: nu 0.2, gamma 1", long, "of", "Measure", "score")
    names = [f"under {sizes[0]}", *(f"from {size}" for size in sizes)]
    group = pl.Series(names).gather(np.searchsorted(sizes, best["size"], "right"))
    sized = best.with_columns(group=group).sort("size", maintain_order=True)
    yield compare("That setting, by size of personomy", sized, "group", "Bookmarks")


def _features(counts: pl.DataFrame) -> Table:
    n = pl.col("features")
    rows = (
        counts.filter(~pl.col("method").str.contains("frequency"))  # the same terms as binary
        .group_by("method", maintain_order=True)
        .agg(minimum=n.min(), maximum=n.max(), mean=n.mean(), deviation=n.std(), total=n.sum())
    )
    return Table("features", "Distinct features in a personomy", rows)
