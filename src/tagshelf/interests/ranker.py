"""From a method's scores to each user's list, the same for every method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.core.errors import InputError
from tagshelf.core.progress import task
from tagshelf.features.renaming import with_merges
from tagshelf.features.weighting import only_cells, per_cell, with_values
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats.identity import url_keys
from tagshelf.interests.copies import originals
from tagshelf.interests.descriptions import addresses_of, hosts, sites_of
from tagshelf.interests.feedback import MUTE, Answered, checked
from tagshelf.interests.history import History, saved_by
from tagshelf.interests.matcher import THRESHOLD, Candidates, Matcher, Picks, Request
from tagshelf.interests.selection import matching, on_site

TOP_OF_MANY = 20
BOOSTED = "boosted"
Names = str | Sequence[str]


@dataclass(frozen=True)
class Ranker:
    users: pl.Series  # sorted
    names: pl.Series  # every name of the history's resources; sorted
    resources: np.ndarray  # the number of the resource that each name stands for
    bookmarks: sp.csr_array
    method: Matcher
    keep: float
    merges: dict[str, str]  # of the history's tags, and so of whatever is matched with it

    @classmethod
    def of(cls, history: History, method: Matcher, keep: float) -> "Ranker":
        collection = history.collection
        names = pl.concat([collection.keys, _pages(collection), collection.ids])
        named = (
            pl.DataFrame({"name": names, "resource": np.tile(np.arange(len(collection)), 3)})
            .drop_nulls()
            .unique("name", keep="first")
            .sort("name")
        )
        users, resources = pl.Series(history.users), named["resource"].to_numpy()
        return cls(
            users, named["name"], resources, history.bookmarks, method, keep, collection.merges
        )

    def lists(
        self,
        collection: Collection,
        users: Names,
        top: int | None,
        weakest: float,
        boost: Names = (),
        mute: Names = (),
        seen: pl.DataFrame | None = None,
        feedback: pl.DataFrame | None = None,
    ) -> pl.DataFrame:
        """Each `user`'s best `candidate`s by number, with `score`, and lists `reason` and `share`
        of whatever makes up at least `weakest` of the match."""
        if top is not None and top < 1:
            raise InputError(f"--top must be at least 1, and not {top}.")
        collection = with_merges(collection, self.merges)
        chosen = self._numbers(_listed(users))
        top = min(top or (TOP_OF_MANY if len(chosen) > 1 else len(collection)), len(collection))
        user_of = places(collection.users, self.users)
        savers = saved_by(collection, user_of, len(self.users))
        candidates = Candidates(collection, self._known(collection), savers.T.tocsr())

        original = originals(collection)
        is_first = original == np.arange(len(collection))
        allowed = is_first & ~matching(collection, _listed(mute))
        readers, method = self.users.gather(chosen), self.method
        had = self.bookmarks[chosen] @ candidates.identity(self.bookmarks.shape[1]).T
        had += savers[chosen]
        if seen is not None:
            had += _met(seen, readers, collection)
        muted = sp.csr_array(had.shape)
        if feedback is not None:
            feedback = checked(feedback).filter(pl.col("user").is_in(readers.implode()))
            had += _met(feedback.filter(pl.col("verdict") != MUTE), readers, collection)
            muted = _muted(feedback.filter(verdict=MUTE), readers, collection)
            if answered := Answered.of(feedback, self.users):
                items = with_merges(answered.items, self.merges)
                method = method.taught(replace(answered, items=items))
        excluded = sp.csr_array((had.data, original[had.indices], had.indptr), had.shape) + muted
        on_web = sites_of(collection).is_not_null().to_numpy()
        request = Request(chosen, allowed, excluded, top, self.keep, on_web)

        boosted = np.isin(original, original[matching(collection, _listed(boost))])
        lists = _lifted(pl.concat(_lists(method, candidates, request, boosted, weakest)), boosted)
        order = pl.col("user"), ~pl.col(BOOSTED), -pl.col("score"), pl.col("candidate")
        return lists.sort(order).filter(pl.int_range(pl.len()).over("user") < top)

    def _known(self, candidates: Collection) -> np.ndarray:
        """Each candidate's number in the history, by its key or else its address; or -1."""
        by_key, by_page = (places(n, self.names) for n in (candidates.keys, _own_pages(candidates)))
        place = np.where(by_key >= 0, by_key, by_page)
        return np.where(place >= 0, self.resources[place], -1)

    def _numbers(self, names: list[str]) -> np.ndarray:
        if not names:
            return np.arange(len(self.users))
        numbers = places(pl.Series(names, dtype=pl.String), self.users)
        if numbers.min() < 0:
            some = ", ".join(self.users.head(5)) + ", …" * (len(self.users) > 5)
            raise InputError(
                f"There is no user {names[numbers.argmin()]!r} in the bookmarks. They have: {some}."
            )
        return np.unique(numbers)


def _lists(
    method: Matcher, candidates: Candidates, request: Request, boosted: np.ndarray, weakest: float
) -> Iterator[pl.DataFrame]:
    """The best of the boosted, and of the others."""
    none = np.zeros(0, int)
    yield _table(method, Picks(none, none, none, sp.csr_array((0, 1))), weakest)
    for lifted in False, True:
        if not (allowed := request.allowed & (boosted == lifted)).any():
            continue
        with task("Ranking", len(request.users)) as advance:
            for picks in method.picks(candidates, replace(request, allowed=allowed)):
                table = _table(method, picks, weakest)
                advance(table["user"].n_unique())
                yield table


def _table(method: Matcher, picks: Picks, weakest: float) -> pl.DataFrame:
    parts = picks.reasons
    names = pl.concat([method.reasons, pl.Series(picks.further_reasons, dtype=pl.String)])
    whole = per_cell(parts, parts.sum(axis=1))
    shares = with_values(parts, parts.data / np.where(whole > 0, whole, 1))
    shares = only_cells(shares, shares.data > weakest)
    row = per_cell(shares, np.arange(shares.shape[0]))
    reasons = (
        pl.DataFrame({"row": row, "reason": shares.indices, "share": shares.data})
        .sort("row", "share", "reason", descending=[False, True, False])
        .with_columns(reason=pl.lit(names).gather("reason"))
        .group_by("row")
        .agg("reason", "share")
    )
    return (
        pl.DataFrame(
            [picks.user, picks.candidate, picks.score, np.arange(len(picks.user))],
            {"user": pl.Int64, "candidate": pl.Int64, "score": pl.Float64, "row": pl.Int64},
            orient="col",
        )
        .join(reasons, "row", "left")
        .with_columns(pl.col("reason", "share").fill_null([]))
    )


def _met(rows: pl.DataFrame, users: pl.Series, candidates: Collection) -> sp.csr_array:
    """`users` by candidates: which are among `rows`, by key, or by address and title together."""
    every = np.arange(len(candidates))
    items = {"key": candidates.keys, "url": addresses_of(candidates), "candidate": every}
    table = pl.DataFrame(items | {"title": candidates.text("title", every)})
    found = pl.concat(
        rows.select("user", *on).cast(pl.String).join(table, on).select("user", "candidate")
        for on in (["key"], ["url", "title"])
        if set(on) <= set(rows.columns)
    )
    cells = np.stack([places(found["user"], users), found["candidate"].to_numpy()])
    cells = cells[:, cells[0] >= 0]
    return sp.csr_array((np.ones(cells.shape[1]), tuple(cells)), (len(users), len(candidates)))


def _muted(rows: pl.DataFrame, users: pl.Series, candidates: Collection) -> sp.csr_array:
    """`users` by candidates: which are on the site of one of the user's `rows`."""
    muted, sites = sp.lil_array((len(users), len(candidates))), sites_of(candidates)
    for user, site in zip(places(rows["user"], users), hosts(rows["url"]), strict=True):
        if site:
            muted[user, np.flatnonzero(on_site(sites, site))] = 1
    return muted.tocsr()


def places(names: pl.Series, among: pl.Series) -> np.ndarray:
    """Where each name is in the sorted series `among`, or -1."""
    if among.is_empty():
        return np.full(len(names), -1)
    place = among.search_sorted(names.fill_null("")).clip(upper_bound=len(among) - 1)
    return np.where(among.gather(place).eq_missing(names), place.cast(pl.Int64), -1)


def _pages(collection: Collection) -> pl.Series:
    return url_keys(addresses_of(collection))


def _own_pages(candidates: Collection) -> pl.Series:
    """Without an episode's, or one that different items give: neither stands for its item."""
    titles = candidates.text("title", np.arange(len(candidates)))
    items = pl.DataFrame({"page": _pages(candidates), "title": titles, "key": candidates.keys})
    alone = pl.col("title").n_unique().over("page") == 1
    return items.select(pl.when(alone, ~pl.col("key").str.starts_with("record:")).then("page"))[
        "page"
    ]


def _lifted(lists: pl.DataFrame, boosted: np.ndarray) -> pl.DataFrame:
    """Boosted picks become interesting, and take the scores above the user's best other pick."""
    is_boosted, score = pl.col(BOOSTED), pl.col("score")
    floor = pl.max_horizontal(score.filter(~is_boosted).max().over("user"), THRESHOLD)
    return lists.with_columns(
        pl.Series(BOOSTED, boosted[lists["candidate"].to_numpy()])
    ).with_columns(
        score=pl.when(is_boosted).then(floor + (1 - floor) * score).otherwise(score),
        reason=pl.when(is_boosted)
        .then(pl.concat_list(pl.lit(BOOSTED), "reason"))
        .otherwise("reason"),
    )


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
