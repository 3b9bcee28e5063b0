"""A collection's resources as vectors, computed once for any number of fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Thread

import numpy as np

from tagshelf.classify.designs import Design
from tagshelf.classify.designs.default import listed_topics
from tagshelf.core import progress
from tagshelf.core.errors import InputError
from tagshelf.features.analyzer import Analyzer
from tagshelf.features.bags import TAG_WORDS, TEXT, WORDS, Bags
from tagshelf.features.space import Features, Space, Vectors
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.formats import no_categories
from tagshelf.learning import folds
from tagshelf.learning.duplicates import duplicates
from tagshelf.learning.labels import Labels
from tagshelf.learning.novelty import REFERENCE
from tagshelf.learning.scorers.hyperplanes import load_solvers
from tagshelf.taxonomy import Category

MOST_UNFILED = 4_000  # sampled, to learn which terms are common and what is left to file
MOST_POOL = 50_000  # the same for semi-supervised SVMs, which learn from them
MOST_DUALS = 1_000_000_000  # filed resources times classes


@dataclass
class Examples:
    """The filed resources first, in the order of `collection.filed`, then a sample of the rest."""

    rows: np.ndarray  # their numbers in the collection
    labels: Labels
    topics: dict[Category, list[str]]  # see `Design.topics`
    listed: frozenset[Category]  # those of them that the scheme has, with or without examples
    evidence: Evidence
    space: Space
    vectors: Vectors
    copies: np.ndarray  # a number for each, which its duplicates share
    families: folds.Families
    samples: list[tuple[Bags, folds.Families]]  # of the filed, and of the rest, to compare them
    design: Design
    seed: int
    from_queue: bool  # so many labels come from the review queue that they are no fair sample
    remarks: list[str]

    @classmethod
    def of(
        cls,
        collection: Collection,
        design: Design,
        merge_tags: bool = False,
        language: str | None = None,
        seed: int = 0,
    ) -> "Examples":
        labels, topics = Labels.of(collection), design.topics(collection)
        check_learnable(labels, collection, list(topics))
        if len(labels):
            Thread(target=load_solvers).start()
        listed = frozenset(topics).intersection(listed_topics(collection) if topics else ())
        unfiled = collection.unfiled[sample_of_unfiled(len(collection.unfiled), design, seed)]
        rows = np.concatenate([collection.filed, unfiled])
        space = Space(Analyzer(), most_tags=design.most_tags(len(rows)))
        space.dropped_tags, space.approved_merges = collection.dropped_tags, collection.merges
        with progress.task("Counting tags and words"):
            evidence = collection.evidence(rows, space.trim)
            space.analyzer = Analyzer.of(evidence, language)
            if merge_tags:
                from tagshelf.features.merging import propose_merges  # slow to import

                space.merges = dict(propose_merges(collection).select("tag", "into").iter_rows())
            if evidence.spellings is not evidence.tags:
                spelled = zip(evidence.tags, evidence.spellings, strict=True)
                space.spellings = {tag: spelling for tag, spelling in spelled if tag != spelling}
        remarks = design.shape(space, collection, list(topics))  # it may download the encoder
        with progress.task("Counting tags and words"):
            bags = space.bags(evidence)
            design.fit_blocks(space, bags, collection, len(labels.classes))
            vectors = Features(space, bags).vectors
            copies = duplicates(evidence, vectors.get(WORDS, next(iter(vectors.values()))))
            families = folds.families(collection, rows, evidence)
        originals = np.unique(copies[: len(labels)], return_index=True)[1]
        reference = np.sort(np.random.default_rng(seed).permutation(originals)[:REFERENCE])
        counted = (TAG_WORDS, TEXT) if WORDS in space.blocks else ()
        samples = [
            (bags.take(own, counted), {name: family[own] for name, family in families.items()})
            for own in (reference, np.arange(len(labels), len(rows)))
        ]
        if blank := int(evidence.blank[: len(labels)].sum()):
            remarks.append(
                f"Of the filed resources, {blank:,} had no tags or text. If another file has them, "
                "check that it writes their ids the same way."
            )
        return cls(
            rows,
            labels,
            topics,
            listed,
            evidence,
            space,
            vectors,
            copies,
            families,
            samples,
            design,
            seed,
            collection.mostly_reviewed,
            remarks,
        )

    def others(self, rows: np.ndarray) -> np.ndarray:
        return np.delete(np.arange(len(self.rows)), rows)


def sample_of_unfiled(size: int, design: Design, seed: int) -> np.ndarray:
    """The places of those that join the examples, in order. Spark gathers the same ones."""
    most = MOST_POOL if design.semi_supervised else MOST_UNFILED
    if size <= most:
        return np.arange(size)
    return np.sort(np.random.default_rng(seed).choice(size, most, replace=False))


def check_learnable(
    labels: Labels, collection: Collection, described: Sequence[Category] = ()
) -> None:
    names = ", ".join(source.name for source in collection.sources) or "The data"
    classes = {*labels.classes, *described}
    if len(classes) == 1 and not labels.classes:
        raise InputError(
            "The scheme has one category at this depth, and at least two are needed. Add another, "
            "or raise --depth."
        )
    if not classes:
        raise InputError(no_categories(collection))
    if len(classes) < 2:
        only = collection.scheme.format(labels.classes[0])
        raise InputError(
            f"{names}: every filed resource is under {only}, and at least two categories are "
            "needed. File some under another, or raise --depth."
        )
    if labels.truth.nnz * len(labels.classes) > MOST_DUALS:
        raise InputError(
            f"{names}: {len(labels):,} filed resources in {len(labels.classes):,} categories are "
            f"too many: their product may be {MOST_DUALS:,}. Use fewer levels, with --depth."
        )
