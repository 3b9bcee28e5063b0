"""Sorting new resources by a user's interests, learned from their bookmarks alone."""

# The choices live here, where `--help` can list them without importing anything.
METHODS = ("contrast", "one-class")
SOURCES = ("tags", "text", "anchor", "title")
TAG_FILTERS = ("raw", "symbols", "stem")
VECTORS = ("top10-binary", "top10-frequency", "fta-binary", "fta-frequency")
