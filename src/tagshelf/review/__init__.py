"""A person's decisions, the queue that asks for them, and retraining."""
