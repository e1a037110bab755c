"""Where problems come from: the built-in sources, derived tasks, mixes, splits and contamination."""
