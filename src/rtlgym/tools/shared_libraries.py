"""The user's `LD_LIBRARY_PATH`, without which a Python or a tool from a cluster's `module load` does not start."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from rtlgym.tools.install import cache_folder

VARIABLE = "LD_LIBRARY_PATH"


def library_path(tools: Iterable[Path]) -> tuple[Path, ...]:
    """The folders of libraries that a job with `tools` may need. Our own copies need none of the user's."""
    value = os.environ.get(VARIABLE)
    if not value:
        return ()
    own = cache_folder()
    return () if all(tool.is_relative_to(own) for tool in tools) else _folders_in(value)


@cache
def _folders_in(value: str) -> tuple[Path, ...]:
    """A job can read these, so not the home or the working folder, nor any folder that holds no library."""
    folders = []
    for entry in filter(Path.is_absolute, map(Path, value.split(os.pathsep))):
        with suppress(OSError):
            # Spack and Nix link each library to its package's own folder.
            libraries = [path.resolve() for path in entry.glob("lib*.so*") if path.is_file()]
            folders += [entry] * bool(libraries) + [library.parent for library in libraries]
    private = (Path("~").expanduser().resolve(), Path.cwd())
    return tuple(f for f in dict.fromkeys(folders) if not any(path.is_relative_to(f.resolve()) for path in private))
