"""Problems as Harbor tasks, which score coding agents."""
