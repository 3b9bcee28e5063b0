"""The interest filter: learn from bookmarks, and sort candidates for each user."""

from typing import Any

import numpy as np
import polars as pl

from tagshelf.core import archive
from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.core.progress import task
from tagshelf.features.analyzer import PORTER, Analyzer
from tagshelf.features.encoder import choose_encoder
from tagshelf.folksonomy.collection import Collection
from tagshelf.formats import read
from tagshelf.interests import METHODS
from tagshelf.interests.contrast import Contrast
from tagshelf.interests.descriptions import addresses_of
from tagshelf.interests.history import History
from tagshelf.interests.matcher import THRESHOLD, Matcher
from tagshelf.interests.one_class import OneClass
from tagshelf.interests.profiles import COMMUNITY, Profiles
from tagshelf.interests.ranker import Names, Ranker
from tagshelf.interests.representation import Representation

KIND = "profile"
REASONS, WEAKEST_REASON = 3, 0.05  # in `because`: how many, and the least share of the match
MOST_ENCODED = 50_000  # bookmarks; beyond them encoding takes minutes, unless it is asked for
_OVERLONG = r"(?s)^(.{280}\S{0,20}).+"


class InterestFilter:
    """Sorts new resources by the interests of one reader, or of every user of a site.

    `keep` is the share of a user's own held-out bookmarks that should pass as interesting; for
    `method="one-class"` it is 1 − ν. `gamma` and `representation` (`source`, `tag_filter`,
    `vector`, `english_only`) belong to that method, and default to Godoy's best setting.
    `language` is detected unless given. `encoder` is a sentence encoder's name or folder, or
    "none"; by default a lone reader of English gets a small one. Bookmarks and candidates are
    collections, or anything that `read` accepts. Once fitted, a filter may be used from many
    threads.
    """

    def __init__(
        self,
        method: str = METHODS[0],
        *,
        keep: float = 0.8,
        seed: int = 0,
        language: str | None = None,
        encoder: str | None = None,
        gamma: float | None = None,
        **representation: Any,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
        if not 0 < keep < 1:
            raise InputError(f"--keep is a share between 0 and 1, such as 0.8, and not {keep}.")
        if gamma is not None and not 0 <= gamma < np.inf:
            raise InputError(f"--gamma must be 0 or more, and not {gamma}.")
        self.representation = Representation(**representation)
        if method != "one-class" and (representation or gamma is not None):
            name = next(iter(representation), "gamma").replace("_", "-")
            raise InputError(f"--{name} is a setting of --method one-class. Add that, or drop it.")
        if method == "one-class" and language:
            raise InputError("--method one-class keeps the paper's English. Drop --language.")
        if method == "one-class" and encoder:
            raise InputError("--method one-class uses no encoder. Drop --encoder.")
        self.encoder = encoder
        self.remarks: list[str] = []  # on the last fit
        self.method, self.keep, self.seed, self.language = method, keep, seed, language
        self.gamma = 1.0 if gamma is None else gamma
        self._state: Ranker | None = None

    @property
    def users(self) -> list[str]:
        return self._fitted.users.to_list()

    def fit(self, bookmarks: Any) -> "InterestFilter":
        if not len(bookmarks := _collection(bookmarks)):
            raise InputError("There are no bookmarks to learn from.")
        history = History.of(bookmarks)
        method: Matcher
        with task("Learning interests"):
            if self.method == "one-class":
                method = OneClass.learn(
                    history, self.representation, round(1 - self.keep, 12), self.gamma
                )
            else:
                analyzer = Analyzer.of(bookmarks, self.language)
                encoder, self.remarks = None, []
                if len(history.users) < COMMUNITY:
                    pays = _encoder_pays(bookmarks)
                    encoder, self.remarks = choose_encoder(self.encoder, analyzer.languages, pays)
                method = Contrast(Profiles.learn(history, analyzer, self.seed, encoder))
        self._state = Ranker.of(history, method, self.keep)
        return self

    def rank(
        self,
        candidates: Any,
        users: Names = (),
        top: int | None = None,
        *,
        boost: Names = (),
        mute: Names = (),
        seen: pl.DataFrame | None = None,
        feedback: pl.DataFrame | None = None,
    ) -> pl.DataFrame:
        """Each user's best first: `user`, `resource`, `score`, `interesting`, `title`, `because`,
        and the candidate's `url`, `summary`, `date` and joining `key`.

        Without `users` it ranks for all. Without `top`, one user gets every candidate and several
        get 20 each. `boost` and `mute` are tags, words or sites. `seen` holds the `user` and `key`
        of earlier picks, which are left out like the user's own bookmarks. `feedback` is earlier
        picks, the oldest first, with a `verdict` of "more", "less" or "mute" (the site).
        """
        candidates = _collection(candidates)
        picks = self._fitted.lists(
            candidates, users, top, WEAKEST_REASON, boost, mute, seen, feedback
        )
        rows = picks["candidate"].to_numpy()
        return picks.select(
            user=self._fitted.users.gather(picks["user"]),
            resource=_shown(candidates).gather(rows),
            score=pl.col("score").truncate(4),  # a no never rounds up to a yes
            interesting=pl.col("score") >= THRESHOLD,
            title=candidates.text("title", rows),
            because=pl.col("reason").list.head(REASONS),
            url=addresses_of(candidates).gather(rows),
            summary=candidates.text("description", rows).str.replace(_OVERLONG, "$1…"),
            date=candidates.detail("date", rows),
            key=candidates.keys.gather(rows),
        )

    def explain(self, candidates: Any, users: Names = (), top: int | None = None) -> pl.DataFrame:
        """Each `reason` for each `user` and `resource` of `rank`, with its `share` of them all."""
        candidates = _collection(candidates)
        found = self._fitted.lists(candidates, users, top, 0)
        found = found.filter(pl.col("reason").list.len() > 0).explode("reason", "share")
        user = self._fitted.users.gather(found["user"]).alias("user")
        return found.select(user, _shown(candidates).gather(found["candidate"]), "reason", "share")

    def save(self, path: PathLike) -> None:
        fitted = self._fitted
        content: dict[str, Any] = {"method": self.method, "keep": self.keep, "users": self.users}
        content |= {"names": fitted.names.to_list(), "resources": fitted.resources}
        content["merges"] = list(fitted.merges.items())
        archive.save(path, KIND, MIGRATIONS, content | fitted.method.content())

    @classmethod
    def load(cls, path: PathLike, encoder: str | None = None) -> "InterestFilter":
        """`encoder` is the folder of the profile's encoder, if it has moved."""
        return archive.load(path, KIND, MIGRATIONS, lambda content: cls._restore(content, encoder))

    @classmethod
    def _restore(cls, content: dict[str, Any], encoder: str | None) -> "InterestFilter":
        restored = cls(content.pop("method"), keep=content.pop("keep"))
        merges = dict(content.pop("merges"))
        users, names = (pl.Series(content.pop(key), dtype=pl.String) for key in ("users", "names"))
        resources = content.pop("resources").reshape(len(names))
        size = resources.max() + 1
        shapes = content["bookmarks"].shape, content["counts"].shape
        if shapes != ((len(users), size), (size, len(content["terms"]))):
            raise ValueError("its tables do not fit together")
        method: Matcher
        if restored.method == "one-class":
            restored.representation = Representation(**content.pop("representation"))
            restored.gamma = content["gamma"]
            method = OneClass(restored.representation, **content)
        else:
            method = Contrast(Profiles.restore(content, encoder))
        restored._state = Ranker(
            users, names, resources, content["bookmarks"], method, restored.keep, merges
        )
        return restored

    @property
    def _fitted(self) -> Ranker:
        if self._state is None:
            raise InputError("This filter has learned nothing yet. Call fit, or load a profile.")
        return self._state


def _encoder_pays(bookmarks: Collection) -> bool:
    """Not for bookmarks that are mostly bare tags, which words match better."""
    titles = bookmarks.text("title", np.arange(len(bookmarks)))
    return 2 * titles.null_count() <= len(bookmarks) <= MOST_ENCODED


def _collection(data: Any) -> Collection:
    return data if isinstance(data, Collection) else read(data)


def _shown(candidates: Collection) -> pl.Series:
    """Each candidate's id, or its address if it is known by that: a feed's own ids say nothing."""
    is_page = candidates.keys.str.starts_with("url:")
    return addresses_of(candidates).set(~is_page, None).fill_null(candidates.ids).alias("resource")


def _from_format_1(content: dict[str, Any]) -> None:
    for name, value in content.items():
        if isinstance(value, dict) and "cells" in value:
            data, indices, indptr = value["cells"]
            content[name] = archive.sparse(data, indices, indptr, value["shape"])
    if content["method"] == "one-class":
        content["spellings"] = content["terms"]
    else:
        content["analyzer"] = PORTER.state()


def _from_format_2(content: dict[str, Any]) -> None:
    content["merges"] = []


MIGRATIONS = [_from_format_1, _from_format_2]
