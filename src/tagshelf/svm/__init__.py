"""Support vector machines on sparse matrices. Knows nothing of tags."""
