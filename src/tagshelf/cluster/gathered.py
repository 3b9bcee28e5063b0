"""The training examples, put together on the driver from the shards' counts."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
import polars as pl
import scipy.sparse as sp

from tagshelf.folksonomy.batch import Batch
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.collector import Collector
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.folksonomy.part import NOBODY


@dataclass(frozen=True, repr=False, kw_only=True)
class Gathered(Collection):
    """Some resources of a folksonomy, whose evidence is what the whole of it would give."""

    taggers: np.ndarray  # which summed counts no longer show
    all_sources: tuple[str, ...]  # of text, whether or not these resources have any

    @classmethod
    def of(
        cls,
        counted: Iterable[tuple[Batch, pl.DataFrame]],
        filing: Collection,
        users: pl.Series,
        text_sources: Iterable[str],
        spellings: pl.DataFrame,
    ) -> "Gathered":
        """`filing` has the categories, and `spellings` the tags that are spelled several ways."""
        collector, taggers = Collector(), []
        for batch, tally in counted:
            collector.add(batch)
            taggers.append(tally)
        some = collector.collection(filing.scheme, filing.depth)
        resource = some.keys.search_sorted(filing.keys.gather(filing.categories["resource"]))
        user = np.append(users.search_sorted(some.users).to_numpy(), NOBODY).astype(np.int32)
        whole = replace(
            some,
            categories=filing.categories.with_columns(resource=resource.cast(pl.Int32)),
            users=users,
            assignments=some.assignments.changed(lambda part: replace(part, user=user[part.user])),
            spellings=some.tags.replace_strict(
                spellings["tag"], spellings["spelling"], default=some.spellings
            ),
            sources=filing.sources,
        )
        return cls(
            **{field.name: getattr(whole, field.name) for field in fields(whole)},
            taggers=pl.concat(taggers).sort("key")["taggers"].to_numpy(),
            all_sources=tuple(sorted(text_sources)),
        )

    def _evidence(self, rows: np.ndarray, counts: sp.csr_array, taggers: np.ndarray) -> Evidence:
        found = super()._evidence(rows, counts, self.taggers[rows])
        texts = {name: found.texts.get(name) or [""] * len(rows) for name in self.all_sources}
        return replace(found, texts=texts)
