"""The grader over HTTP. This needs the `serve` extra."""
