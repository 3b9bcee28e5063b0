"""New data, as a trained model must see it."""

from tagshelf.features.renaming import with_merges
from tagshelf.features.space import Space
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.preparation import without_tags


def narrowed(collection: Collection, space: Space) -> Collection:
    """With its tags merged and dropped as those of the training data were."""
    return without_tags(with_merges(collection, space.approved_merges), space.dropped_tags)
