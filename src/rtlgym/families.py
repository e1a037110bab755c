"""What a problem family of your own is made of. docs/python.md has an example."""

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

__all__ = ["Family", "Module", "Port", "SeededRandom", "Style"]
