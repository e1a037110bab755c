"""The made test of a repository's module. It follows handshakes, tries several parameter sets, and is strengthened."""
