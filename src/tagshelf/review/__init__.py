"""Checking suggestions: the decisions, the queue, and the retraining between them."""
