"""Making inputs for a design from its reference."""
