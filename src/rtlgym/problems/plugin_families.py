"""A user's own families, named as `generated:FAMILY`.

A family is known only once it has been named that way, so an id in a data file never loads one, and installing one
does not change what plain `generated` gives.
"""

import re

from rtlgym.errors import InputError
from rtlgym.plugins import REFERENCE, is_plugin, load_plugin
from rtlgym.problems.families import FAMILIES
from rtlgym.problems.families._family import Family

BUILT_IN = frozenset(FAMILIES)


def adopt(name: str) -> str:
    """The name that a family has in ids. A plug-in joins `FAMILIES` under it, and any other name stays as it is."""
    if name in BUILT_IN or not is_plugin("families", name):
        return name
    family = load_plugin("families", name)
    if not isinstance(family, Family):
        raise InputError(f"the plug-in {name} is a {type(family).__name__}, not an rtlgym.families.Family")
    if reference := REFERENCE.fullmatch(name):
        # As among the built-in families, one that is just called FAMILY takes the name of its file.
        module = re.split(r"[./]", reference["home"].removesuffix(".py"))[-1]
        name = module if reference["attribute"] == "FAMILY" else reference["attribute"].lower()
    name = re.sub(r"\W", "_", name)
    if FAMILIES.setdefault(name, family) is not family:
        raise InputError(f"there is a family called {name} already; give yours another name")
    return name
