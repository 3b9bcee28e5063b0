"""From a collection to sparse matrices."""
