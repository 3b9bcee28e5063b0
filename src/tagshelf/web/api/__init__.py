"""The HTTP API: our own calls, Annif's, and the reconciliation protocol."""
