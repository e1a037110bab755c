"""A transformers model in this process. The modules of this package need the `train` extra; `open_model` says so."""

import logging
import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rtlgym.errors import SetupError
from rtlgym.tools.cores import tame_threads

if TYPE_CHECKING:
    from rtlgym.policies.local.model import LocalModel

_NEEDED = ("torch", "transformers", "trl", "peft", "datasets", "accelerate")

# The libraries read these when they are imported. Their warnings would bury our one message about bad input.
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
tame_threads()
# peft imports bitsandbytes if it is there, which on some CPUs reports "Failed to load" for a kernel it can do without.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)


def open_model(name: str, four_bit: bool = False, bf16: bool = False) -> "LocalModel":
    """The policy of a hub model, a model's folder, an adapter, or a run folder's last checkpoint."""
    if missing := [package for package in _NEEDED if not find_spec(package)]:
        raise SetupError(f"a local model needs {', '.join(missing)}. In a clone of rtlgym, run: pip install '.[train]'")
    from rtlgym.policies.local.location import locate

    weights = locate(name)
    from rtlgym.policies.local.model import LocalModel  # Takes seconds, so an unknown name is refused first.

    return LocalModel(weights, four_bit, bf16)
