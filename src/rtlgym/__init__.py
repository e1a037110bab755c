"""rtlgym teaches language models to write correct Verilog, with real EDA tools as the judge.

The names in `__all__` are the public Python interface. Every other module may change between releases.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rtlgym.api import audit, evaluate, train
    from rtlgym.errors import RtlgymError
    from rtlgym.grading.grader import Grader
    from rtlgym.grading.settings import GraderSettings
    from rtlgym.integrations.trl_reward import reward_func, verilog_reward_func
    from rtlgym.problem import Problem
    from rtlgym.problems.sources import load_problems
    from rtlgym.rewards import Reward
    from rtlgym.verdict import Verdict

__all__ = [
    "Grader",
    "GraderSettings",
    "Problem",
    "Reward",
    "RtlgymError",
    "Verdict",
    "audit",
    "evaluate",
    "load_problems",
    "reward_func",
    "train",
    "verilog_reward_func",
]

# Imported on first use, so that `rtlgym --help` and the sandboxed reader start quickly.
_HOMES = {
    "Grader": "grading.grader",
    "GraderSettings": "grading.settings",
    "Problem": "problem",
    "Reward": "rewards",
    "RtlgymError": "errors",
    "Verdict": "verdict",
    "audit": "api",
    "evaluate": "api",
    "load_problems": "problems.sources",
    "reward_func": "integrations.trl_reward",
    "train": "api",
    "verilog_reward_func": "integrations.trl_reward",
}

# Python binds a package to its name here when it is first imported, which would hide the function `audit`.
importlib.import_module("rtlgym.audit")
del globals()["audit"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rtlgym' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rtlgym.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
