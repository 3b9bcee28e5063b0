"""Several subjects or tags for each resource, from a vocabulary of any size."""

KIND = "subject model"  # of its saved files
