"""Builders of the benchmarks' data sets: a module for each source."""
