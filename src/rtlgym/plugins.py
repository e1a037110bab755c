"""Finding a user's own code: a reward, a problem family or a format.

Loading runs that code. So a name must come from the command line, a recipe or a Python call, and never from a data
file or from a run folder's stored settings.
"""

import hashlib
import importlib
import importlib.util
import re
import sys
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from rtlgym.errors import InputError

Group = Literal["rewards", "families", "formats"]

REFERENCE = re.compile(r"(?P<home>[^:]+\.py|[^\W\d][\w.]*):(?P<attribute>[^\W\d][\w.]*)")
"""`package.module:name` or `path/to/file.py:name`."""


@cache
def installed(group: Group) -> dict[str, str]:
    """What installed packages offer as entry points of `rtlgym.GROUP`: names and references. Nothing is imported."""
    from importlib import metadata  # It takes a while to import, and `--help` reads this module.

    return {point.name: f"{point.module}:{point.attr}" for point in metadata.entry_points(group=f"rtlgym.{group}")}


def is_plugin(group: Group, name: str) -> bool:
    return bool(REFERENCE.fullmatch(name)) or name in installed(group)


@cache
def load_plugin(group: Group, name: str) -> Any:
    """The object that `name` stands for, as a reference or as an entry point."""
    reference = REFERENCE.fullmatch(name) or REFERENCE.fullmatch(installed(group).get(name, ""))
    if reference is None:
        raise InputError(f"{name!r} is not package.module:name, file.py:name or an entry point of rtlgym.{group}")
    home = reference["home"]
    try:
        module = _import_file(Path(home).expanduser()) if home.endswith(".py") else importlib.import_module(home)
        return reduce(getattr, reference["attribute"].split("."), module)
    except Exception as error:  # The user's code can raise anything.
        uninstalled = isinstance(error, ModuleNotFoundError) and error.name == home.partition(".")[0]
        advice = f". Install its package, or name its file, as in {home.replace('.', '/')}.py" * uninstalled
        raise InputError(f"cannot load the plug-in {name}: {describe_failure(error)}{advice}") from error


def describe_failure(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _import_file(path: Path) -> ModuleType:
    """Under a name of its own, so that a file called `random.py` hides no library."""
    name = f"{path.stem}_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
