"""Filtering new resources by a person's interests."""
