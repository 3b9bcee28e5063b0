"""Filing resources under a taxonomy."""
