"""Plug-ins for rtlgym. docs/python.md explains them."""
