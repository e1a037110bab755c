"""Plug-ins for rtlgym. docs/plugins.md explains them."""
