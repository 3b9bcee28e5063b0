"""Results as plots and self-contained HTML."""
