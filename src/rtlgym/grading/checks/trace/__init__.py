"""The `trace` check: a design's outputs are compared with the reference's, under one stimulus."""
