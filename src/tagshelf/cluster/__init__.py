"""Counting and bulk classification on Spark, which only shuffles rows by resource."""
