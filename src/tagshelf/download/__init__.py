"""Polite HTTP, for feeds and bookmarked pages."""
