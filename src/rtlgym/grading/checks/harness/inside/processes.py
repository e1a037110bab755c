"""Setting up the two kinds of Python process in a harness, whether each is fresh or a fork of the warm server."""

import os
import sys
from collections.abc import Callable
from typing import Any

from . import seeding, simulation
from .record import note


def start_simulation() -> None:
    seeding.seed_simulation()
    simulation.keep_pytest_out()


def start_harness() -> None:
    seeding.seed_process("")
    sys.addaudithook(_note_reading(os.environ["RTLGYM_TARGETS"].splitlines()))


def _note_reading(targets: list[str]) -> Callable[[str, tuple[Any, ...]], None]:
    """Once a harness has read the design, or started a program that can, its failures may be the design's doing."""
    names = tuple(target.rpartition("/")[2] for target in targets)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("subprocess.Popen", "os.system") or (event == "open" and str(arguments[0]).endswith(names)):
            note("loaded")

    return hook
