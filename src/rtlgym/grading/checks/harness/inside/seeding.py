"""Seeding every source of chance that a harness uses, while its repeated runs still differ from each other."""

import os
import random
import time
from typing import Any

from .record import this_case

_MINUTE = 60


def seed_process(label: str) -> random.Random:
    """Seed `random`, and take over from the clock and the kernel as sources of further seeds."""
    source = random.Random(f"{os.environ['RTLGYM_SEED']} {label}")
    plain_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        plain_seed(self, source.getrandbits(64) if a is None or _is_now(a) else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
    os.urandom = vars(random)["_urandom"] = source.randbytes
    random.seed()
    return source


def seed_simulation() -> None:
    """A seed that the harness chose stands, shifted by ours."""
    earlier = sum(event["event"] == "plan" for event in this_case())
    source = seed_process(f"{os.environ.get('PYTEST_CURRENT_TEST')} {earlier}")
    chosen = os.environ.get("COCOTB_RANDOM_SEED") or os.environ.get("RANDOM_SEED", "")
    seed = int(chosen) + int(os.environ["RTLGYM_SEED"]) if chosen.isdigit() else source.getrandbits(30)
    os.environ["COCOTB_RANDOM_SEED"] = os.environ["RANDOM_SEED"] = str(seed)


def _is_now(seed: object) -> bool:
    """Whether `seed` is the time of day, in seconds or a finer unit."""
    units = (1, 10**3, 10**6, 10**9)
    return isinstance(seed, int | float) and any(abs(seed - int(time.time()) * unit) < _MINUTE * unit for unit in units)
