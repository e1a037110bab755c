"""From a reply to files, and from files to a design that may be simulated, or to a refusal."""
