"""The `harness` check: a CVDP harness judges, as written, in the sandbox and without Docker."""
