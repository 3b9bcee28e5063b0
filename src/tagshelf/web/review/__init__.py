"""The review page: rendered on the server, with a script for keys and quick changes."""
