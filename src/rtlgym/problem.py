"""The problem record: what a model is asked, and how its answer is checked."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from rtlgym.errors import InputError
from rtlgym.module_test import ModuleTest

DESIGN = "design.sv"
"""The target file of a problem that names none."""

TESTBENCH = "testbench.sv"
"""The hidden file that holds a `testbench` problem's testbench or a `trace` problem's stimulus."""

PROBE = "rtlgym_probe"
"""The module that a stimulus instantiates, by port name, in place of the design. It samples every 5 ps."""

MAX_PROBLEM_CHARS = 16_000_000

_LABELS = ("id", "repairs", "family", "category", "difficulty", "reply")
"""The fields that no verdict depends on."""


class CheckKind(StrEnum):
    """The table of checks. Each name is a folder of `grading/checks/`, and each value is how stored files spell it."""

    TRACE = "trace"
    TESTBENCH = "testbench"
    HARNESS = "harness"
    MUTATION = "mutation"
    COMPILE_ONLY = "none"


@dataclass(frozen=True)
class OfficialTest:
    """A benchmark's own test of a problem, for the `official` protocol."""

    rule: str
    """Which benchmark's commands and pass rule apply."""
    files: Mapping[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
    """Names of the repairs without which nothing compiles."""


@dataclass(frozen=True)
class Problem:
    """One task. Files are mappings from a relative path to text.

    A model sees `prompt`, `context` and `targets`, and never a test, `reference` or `reply`.
    """

    id: str
    prompt: str
    check: CheckKind = CheckKind.COMPILE_ONLY
    top: str | None = None
    targets: tuple[str, ...] = (DESIGN,)
    context: Mapping[str, str] = field(default_factory=dict)
    hidden: Mapping[str, str] = field(default_factory=dict)
    reference: Mapping[str, str] = field(default_factory=dict)
    header: str | None = None
    """The start of the module, where the prompt ends with it and a reply may be only the rest."""
    defines: tuple[str, ...] = ()
    """Macros, as `NAME` or `NAME=VALUE`, that the test defines for the design."""
    pass_pattern: str | None = None
    repairs: tuple[str, ...] = ()
    """Names of the repairs that the reader made to a benchmark's files."""
    input_limits: tuple[str, ...] = ()
    """Verilog expressions over the inputs that the prompt promises to hold."""
    family: str | None = None
    category: str | None = None
    difficulty: str | None = None
    unsupported: str | None = None
    """Why no answer can be graded, such as a need for commercial tools."""
    top_alias: str | None = None
    """Another name that a reply may give the top, where a benchmark's prompt and test disagree on it."""
    reply: str | None = None
    """A whole reply, with its reasoning, for SFT to imitate in place of the bare reference."""
    official: OfficialTest | None = None
    second_testbench: str | None = None
    """A testbench of our own, which a design that passes a benchmark's testbench must pass too."""
    exact_outputs: tuple[str, ...] = ()
    """Under a testbench, the outputs whose every cycle the prompt fixes. They are compared with the reference's too."""
    port_widths: Mapping[str, int] = field(default_factory=dict)
    """Under a testbench, the widths that the prompt gives, with parameters at their defaults."""
    parameter_values: tuple[Mapping[str, int], ...] | None = None
    """The settings of the top's parameters to try besides the defaults. With None they are chosen from the prompt."""
    prompt_fault: str | None = None
    """How the prompt and the test are known to disagree. The audit then keeps the problem out of training."""
    mutants: tuple[str, ...] = ()
    """Where the reply is a testbench, wrong designs for it to catch. With none, they are made from the reference."""
    module_test: ModuleTest | None = None
    """For a module of a user's repository. Its made test is strengthened, and its own tests judge beside that."""
    specified: bool = True
    """False where the prompt gives only a name and ports."""

    def __post_init__(self) -> None:
        files = (self.context, self.hidden, self.reference)
        for name in (*self.targets, *(name for group in files for name in group)):
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or not path.parts or not name.isprintable():
                raise InputError(f"problem {self.id!r}: the file name {name!r} does not stay inside its folder")
        size = len(self.prompt) + len(self.reply or "") + sum(len(text) for group in files for text in group.values())
        if (size := size + sum(map(len, self.mutants))) > MAX_PROBLEM_CHARS:
            raise InputError(f"problem {self.id!r} has {size:,} characters; the limit is {MAX_PROBLEM_CHARS:,}")

    @property
    def unchanged(self) -> dict[str, str]:
        """The target files that the problem supplies, as it supplies them."""
        return {name: self.context[name] for name in self.targets if name in self.context}

    @property
    def is_optimisation(self) -> bool:
        """Whether the input files are meant to pass the test as they are."""
        return self.id.endswith("+optimise-0") or self.category == "optimise"

    @cached_property
    def digest(self) -> str:
        """A hash of everything that can change a verdict."""
        facts = {item.name: getattr(self, item.name) for item in fields(self) if item.name not in _LABELS}
        return hashlib.sha256(json.dumps(facts, sort_keys=True, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, Mapping) else vars(value)
