"""Readers and writers, one module per family of files."""

from tagshelf.formats.reading import read

__all__ = ["read"]
