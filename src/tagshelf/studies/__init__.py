"""The papers' experiments, composed from the product's own parts."""
