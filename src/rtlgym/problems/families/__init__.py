"""The generated families. Each file here that does not start with `_` is one, and defines `FAMILY`."""

import importlib
import pkgutil

from rtlgym.problems.families._family import Family

FAMILIES: dict[str, Family] = {
    name: importlib.import_module(f"{__name__}.{name}").FAMILY
    for name in sorted(module.name for module in pkgutil.iter_modules(__path__))
    if not name.startswith("_")
}
