"""The collection of tagged resources, its counts and its statistics."""
