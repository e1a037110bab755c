"""The check of a problem that has no test: its answers are only compiled."""
