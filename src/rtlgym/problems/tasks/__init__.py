"""Tasks that are derived from a problem with a reference."""
