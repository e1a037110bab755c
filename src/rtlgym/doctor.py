"""What `rtlgym doctor` looks at."""

import importlib.metadata
import platform
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from rtlgym.errors import SetupError
from rtlgym.grading.analysis.quality import check_library
from rtlgym.grading.checks.harness import check as harness
from rtlgym.grading.context import GradingContext
from rtlgym.grading.grader import Grader
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.tools import harness_python, verilator, yosys
from rtlgym.tools.accelerator import describe_accelerator
from rtlgym.tools.cores import usable_cores
from rtlgym.tools.install import cache_folder
from rtlgym.tools.programs import BUBBLEWRAP, ICARUS, Program, Tool, find
from rtlgym.tools.sandbox import choose_sandbox, sandbox_fault
from rtlgym.verdict import Status

_EXTRAS = {
    "train": ("torch", "transformers", "trl", "peft"),
    "tinker": ("tinker", "tinker-cookbook"),
    "ray": ("ray",),
    "serve": ("fastapi", "uvicorn", "prometheus-client"),
}
_GATE = "module gate(input a, b, output y); assign y = a {} b; endmodule"


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    needed: bool
    """Nothing can be graded without it, or it is a training path that this machine should be able to take."""


def check_installation(sandbox: str, quality: bool = False, train: bool = False) -> Iterator[Finding]:
    yield _look("rtlgym", lambda: f"{importlib.metadata.version('rtlgym')} on Python {platform.python_version()}")
    yield _look("cache", lambda: str(cache_folder()))
    yield (icarus := _look("iverilog", partial(_program, ICARUS), needed=True))
    yield _look("bubblewrap", lambda: _working("bubblewrap") and _program(BUBBLEWRAP))
    yield _look("landlock", partial(_working, "landlock"))
    yield (chosen := _look("sandbox", partial(_sandbox, sandbox), needed=True))
    if icarus.ok and chosen.ok:
        yield _look("grading", partial(_grade_a_gate, sandbox), needed=True)
    yield _look("cores", lambda: f"{usable_cores()}, which is the default for --jobs")
    yield _look("harness tools", _harness_tools)
    yield _look("proof and lint", _proof_and_lint)
    if chosen.ok and quality:
        yield _look("quality", partial(_measure_a_flip_flop, sandbox))
    for extra, packages in _EXTRAS.items():
        yield _look(f"extra {extra}", partial(_extra, extra, packages))
    yield _look("accelerator", describe_accelerator)
    if train and icarus.ok and chosen.ok:
        from rtlgym.training.self_test import check_training_paths

        for path in check_training_paths(sandbox):
            yield Finding(path.name, bool(path.ok), path.detail, needed=path.ok is not None)


def _look(name: str, describe: Callable[[], str], needed: bool = False) -> Finding:
    try:
        return Finding(name, True, describe(), needed)
    except (SetupError, OSError) as error:
        return Finding(name, False, str(error), needed)


def _program(program: Program) -> str:
    return _describe(find(program))


def _describe(tool: Tool) -> str:
    return f"{tool.version} from {tool.origin}, {tool.path}"


def _sandbox(sandbox: str) -> str:
    name = choose_sandbox(sandbox).name
    return "none: a model's code runs UNCONFINED, as you have asked" if name == "none" else name


def _harness_tools() -> str:
    versions = ", ".join(f"{name} {version}" for name, version in harness.versions().items())
    python = f"; Python {_describe(tool)}" if (tool := harness_python.named_python()) else ""
    return f"{versions}; each is installed when a problem first needs it{python}"


def _proof_and_lint() -> str:
    tools = {
        "Yosys": (yosys.named_yosys(), yosys.VERSION),
        "Verilator": (verilator.named_verilator(), verilator.VERSION),
    }
    return "; ".join(
        f"{name} {_describe(tool) if tool else f'{version}, installed on first use'}"
        for name, (tool, version) in tools.items()
    )


def _working(sandbox: str) -> str:
    if fault := sandbox_fault(sandbox):
        raise SetupError(fault)
    return "works"


def _grade_a_gate(sandbox: str) -> str:
    problem = Problem("gate", "", CheckKind.TRACE, "gate", reference={DESIGN: _GATE.format("^")})
    with Grader(cache=False, sandbox=sandbox) as grader:
        for operator, expected in (("!=", Status.PASSED), ("|", Status.MISMATCH)):
            if (verdict := grader.grade(problem, _GATE.format(operator))).status is not expected:
                raise SetupError(f"expected {expected}, got {verdict.status}: {verdict.feedback}")
    return "a right design passes and a wrong one fails"


def _measure_a_flip_flop(sandbox: str) -> str:
    verilator.verilator_prefix()
    with closing(GradingContext(choose_sandbox(sandbox))) as context:
        quality = check_library(None, context)
    if quality.note:
        raise SetupError(quality.note)
    return f"a small design has area {quality.area:g} and delay {quality.delay:g} ns in {quality.library}"


def _extra(extra: str, packages: tuple[str, ...]) -> str:
    try:
        return ", ".join(f"{package} {importlib.metadata.version(package)}" for package in packages)
    except importlib.metadata.PackageNotFoundError:
        raise SetupError(f"not installed; in a clone of rtlgym, run: pip install '.[{extra}]'") from None
