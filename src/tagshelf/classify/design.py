"""Which features and which committee members a classifier gets."""

from dataclasses import replace

import numpy as np
import polars as pl

from tagshelf.classify.labels import ancestors
from tagshelf.classify.members import CENTROID, NATIVE, PRIOR, Recipe
from tagshelf.classify.method import Method
from tagshelf.core.errors import InputError
from tagshelf.features.bags import GRAMS, TAG_WORDS, TAGS, TEXT, WORDS, Bags
from tagshelf.features.block import Block
from tagshelf.features.representations import UNITS
from tagshelf.features.space import Vectors
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.frequencies import frequencies
from tagshelf.taxonomy import Category

MOST_WEIGHTS = 25_000_000  # features times classes, for a block
MOST_WORDS_FOR_GRAMS = 2_000_000  # cells; each word makes about five grams
SHORT = 100  # distinct words a resource; with more, grams add time and no accuracy
WORK = 120_000_000  # cells visited, with a surcharge for many classes
ESSENTIAL = 4  # members that sit whatever the work


def default_blocks(bags: Bags, filed: int, n_classes: int) -> dict[str, Block]:
    """The first `filed` resources decide which blocks can be learned."""
    present = [name for name in (TAGS, TAG_WORDS, TEXT, WORDS) if bags[name].counts.indptr[filed]]
    if not (TAG_WORDS in present and TEXT in present):  # either alone is the same as WORDS
        present = [name for name in present if name in (TAGS, WORDS)]
    if not present:
        raise InputError(
            "The filed resources have neither tags nor text to learn from. Check that their ids "
            "match those in the other files."
        )
    words = bags[WORDS].counts
    if (
        WORDS in present
        and words.nnz <= MOST_WORDS_FOR_GRAMS
        and words.indptr[filed] <= SHORT * filed
    ):
        present.append(GRAMS)
    most = max(MOST_WEIGHTS // n_classes, 20_000)
    return {name: Block().fit(bags[name], most) for name in present}


def default_recipes(vectors: Vectors, classes: list[Category], fits: int) -> list[Recipe]:
    """Members that err differently, most useful first, as far as `fits` of each fit in WORK."""

    def present(blocks: dict[str, float]) -> dict[str, float]:
        return {name: weight for name, weight in blocks.items() if name in vectors}

    apart = TEXT in vectors
    tags = present({TAGS: 1, TAG_WORDS if apart else WORDS: 1})
    plain = tags | present({TEXT: 0.7})
    rich = plain | present({GRAMS: 0.7})
    depth = max(map(len, classes))
    levels = [
        n for n in range(depth - 1, 0, -1) if 1 < ancestors(classes, n).max() + 1 < len(classes)
    ]
    wanted = [
        Recipe(PRIOR, {}),
        Recipe(NATIVE, rich, 0.7),
        Recipe(CENTROID, rich),
        Recipe(NATIVE, present({WORDS: 1, GRAMS: 1}), 1),  # carries what tags teach over to text
        *(Recipe(NATIVE, plain, 1, level) for level in levels[-2:]),
        Recipe(NATIVE, present({TEXT: 1}), 1),
        Recipe(NATIVE, tags, 3),
        Recipe(NATIVE, plain, 0.2),
        Recipe(NATIVE, plain, 3),
    ]
    recipes: list[Recipe] = []
    work = 0.0
    for place, recipe in enumerate(wanted):
        if recipe in recipes or not (recipe.blocks or recipe.learner == PRIOR):
            continue
        planes = ancestors(classes, recipe.level).max() + 1
        cells = sum(vectors[name].nnz for name in recipe.blocks)
        cost = (
            fits * cells * (1 + planes / 100) * max(recipe.C, 1) ** 0.5 * (recipe.learner == NATIVE)
        )
        if place < ESSENTIAL or work + cost <= WORK:
            recipes.append(recipe)
            work += cost
    return recipes


def method_blocks(
    method: Method, bags: Bags, collection: Collection, merges: dict[str, str]
) -> dict[str, Block]:
    blocks = {}
    for source in method.sources:
        if source == TAGS:
            block = Block(method.representation, method.weighting, method.top_k, method.unit)
            blocks[source] = _over_folksonomy(block.fit(bags[source]), collection, merges)
        else:
            blocks[source] = Block("counts", "irf", unit=method.unit).fit(
                bags[source], min_share=method.min_df
            )
        if not blocks[source].terms:
            have = ", ".join([TAGS] * bool(len(collection.tags)) + collection.text_sources)
            raise InputError(
                f"The data has nothing for the source {source!r}. It has: {have or 'none'}. "
                "Choose with --source."
            )
    return blocks


def method_recipes(method: Method) -> list[Recipe]:
    return [
        Recipe(method.svm, {source: 1}, method.C or 1, tolerance=0.1, rescale=False)
        for source in method.sources
    ]


def _over_folksonomy(block: Block, collection: Collection, merges: dict[str, str]) -> Block:
    """The thesis's inverse frequencies count every bookmark, of filed resources or not."""
    if block.weighting not in UNITS:
        return block
    per_tag, total = frequencies(collection, UNITS[block.weighting])
    # Summed counts hide the users, but still tell how many bookmarks had each tag.
    summed = block.weighting == "ibf" and total > len(collection)
    if block.weighting != "irf" and not (len(collection.users) or summed):
        raise InputError(
            f"TF-{block.weighting.upper()} needs to know who gave each tag, and the data has no "
            "user column. Use --weighting irf."
        )
    table = pl.DataFrame(
        {"tag": collection.tags.replace(merges) if merges else collection.tags, "n": per_tag}
    )
    sums = table.group_by("tag").sum()
    found = pl.Series(block.terms, dtype=pl.String).replace_strict(
        sums["tag"], sums["n"], return_dtype=pl.Float64
    )
    return replace(block, frequency=np.minimum(found.to_numpy(), total), total=total)
