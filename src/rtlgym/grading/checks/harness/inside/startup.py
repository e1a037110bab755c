"""What every Python process of a harness does first, as `sitecustomize`."""

import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from . import shims, simulation
from .processes import start_harness, start_simulation


class _AfterImport:
    """Changes modules as they are loaded, so that no process imports more than it would have."""

    def __init__(self, changes: dict[str, Callable[[Any], None]]) -> None:
        self._changes = changes

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in self._changes else None
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_change(module: ModuleType) -> None:
            execute(module)
            self._changes[name](module)

        spec.loader.exec_module = execute_and_change
        return spec


def start() -> None:
    changes: dict[str, Callable[[Any], None]] = {"cocotb": shims.for_cocotb, "cocotb_tools.runner": shims.for_runner}
    sys.meta_path.insert(0, _AfterImport(changes))
    if "RTLGYM_REQUEST" in os.environ:
        from .server import serve

        changes["cocotb.regression"] = simulation.observe
        serve()
    elif "RTLGYM_SIMULATING" in os.environ:
        changes["cocotb.regression"] = simulation.observe
        start_simulation()
    else:
        start_harness()
