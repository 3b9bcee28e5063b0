"""Rank for every user of a folksonomy, beside a loop of LinearSVC fits: time and quality.

    python benchmarks/ranking.py FOLDER... [--sample N] [--time-only]

A folder holds tags.csv (user, resource, tag), which may be gzipped. 30% of the resources are
candidates. Half of the users have their bookmarks of candidates hidden, and those are what a list
of 20 should find. Both sides start from data in memory and end with each user's list; the loop's
matrix is made beforehand and is not timed. With --sample the loop's time is scaled up from N users.
"""

import argparse
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from tagshelf import InterestFilter, read

TOP = 20
FEWEST = 20  # bookmarks of a user whose list is scored
FEW = 50  # users for whom every candidate is ranked
GAINS = 1 / np.log2(np.arange(2, TOP + 2))
Lists = dict[str, list[str]]


def chosen(column: str, tenths: int) -> pl.Expr:
    crc = pl.col(column).map_elements(lambda name: zlib.crc32(name.encode()), pl.Int64)
    return crc % 10 < tenths


def timed(work: Callable[[], Lists]) -> tuple[Lists, np.ndarray]:
    """The result, and its wall-clock and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    return work(), np.array([time.perf_counter(), time.process_time()]) - start


def as_lists(rows: pl.DataFrame) -> Lists:
    return dict(rows.group_by("user").agg(pl.col("resource").unique(maintain_order=True)).rows())


def ndcg(lists: Lists, wanted: Lists) -> float:
    scores = [
        GAINS @ np.isin(lists[user][:TOP], found) / GAINS[: len(found)].sum()
        for user, found in wanted.items()
    ]
    return float(np.mean(scores))


def svm_loop(old: pl.DataFrame, new: pl.DataFrame, users: list[str]) -> Callable[[], Lists]:
    everything = read(pl.concat([old, new]))
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(everything.counts())
    is_new = everything.ids.is_in(new["resource"].implode()).to_numpy()
    pool, candidates, ids = vectors[~is_new], vectors[is_new], everything.ids.filter(is_new)
    saved = everything.bookmarks()[:, ~is_new]
    rows = everything.users.search_sorted(pl.Series(users)).to_list()

    def best(row: int) -> list[str]:
        svm = LinearSVC(C=0.01, class_weight="balanced", random_state=0)
        scores = svm.fit(pool, saved[[row]].toarray()[0]).decision_function(candidates)
        return ids.gather(np.argsort(-scores)[:TOP]).to_list()

    return lambda: dict(zip(users, map(best, rows), strict=True))


def measure(folder: Path, sample: int | None, time_only: bool) -> None:
    path = min(folder.glob("tags.csv*"))
    rows = pl.read_csv(path, infer_schema=False, glob=False).select("user", "resource", "tag")
    rows = rows.with_columns(new=chosen("resource", 3), tested=chosen("user", 5))
    old, new, hidden = (
        rows.filter(**which).select("user", "resource", "tag")
        for which in ({"new": False}, {"new": True, "tested": False}, {"new": True, "tested": True})
    )
    history, candidates = read(old), read(new)
    ours, our_time = timed(
        lambda: as_lists(InterestFilter().fit(history).rank(candidates, top=TOP))
    )
    everyone = history.users
    print(f"{folder.name}: {len(everyone):,} users, {len(candidates):,} candidates")
    print("  tagshelf   {:6.2f} s, {:6.2f} s of CPU".format(*our_time))
    if time_only:
        return
    users = everyone.sample(min(sample or len(everyone), len(everyone)), seed=0).to_list()
    theirs, their_time = timed(svm_loop(old, new, users))
    their_time *= len(everyone) / len(users)
    print("  LinearSVC  {:6.2f} s, {:6.2f} s of CPU".format(*their_time))
    print("  {:.1f} times as fast, and {:.1f} by CPU time".format(*their_time / our_time))

    tested = hidden.join(new, "resource", "semi").filter(pl.col("user").is_in(users))
    sizes = old.group_by("user").agg(size=pl.col("resource").n_unique())
    wanted = as_lists(tested.join(sizes.filter(pl.col("size") >= FEWEST), "user", "semi"))
    wanted = dict(sorted(wanted.items()))
    godoy = as_lists(InterestFilter("one-class").fit(history).rank(candidates, list(wanted), TOP))
    scores = {"tagshelf": ours, "LinearSVC": theirs, "one-class": godoy}
    print(
        f"  nDCG@20 of {len(wanted)} users:",
        *(f" {k} {ndcg(v, wanted):.3f}" for k, v in scores.items()),
    )
    few = dict(list(wanted.items())[:FEW])
    report("site", InterestFilter().fit(history).rank(candidates, list(few), len(candidates)), few)
    alone(old, new, few)


def alone(old: pl.DataFrame, new: pl.DataFrame, wanted: Lists) -> None:
    """Each user brings only their own bookmarks, and a candidate's top ten tags are its title."""
    counts = new.group_by("resource", "tag").len().sort("len", "tag", descending=[True, False])
    tags = counts.group_by("resource").head(10).drop("len")
    titles = tags.group_by("resource").agg(title=pl.col("tag").str.join(" "))
    histories = [read(old.filter(user=user)) for user in wanted]
    for method, feed in ("contrast", read(titles)), ("one-class", read(tags)):
        picks = pl.concat(InterestFilter(method).fit(own).rank(feed) for own in histories)
        report(f"alone, {method}", picks, wanted)


def report(name: str, picks: pl.DataFrame, wanted: Lists) -> None:
    """Of a ranking of every candidate: its quality, and what its yes lets through."""
    hidden = pl.DataFrame({"user": list(wanted), "resource": list(wanted.values())})
    kept = picks.join(hidden.explode("resource"), ["user", "resource"])["interesting"]
    print(
        f"  {name}, {len(wanted)} users: nDCG@20 {ndcg(as_lists(picks), wanted):.3f}; yes to "
        f"{kept.mean():.0%} of hidden bookmarks and {picks['interesting'].mean():.0%} of all"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--time-only", action="store_true", help="no loop, and no quality")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        measure(folder, arguments.sample, arguments.time_only)
