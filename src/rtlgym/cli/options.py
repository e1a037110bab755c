"""Arguments and flags that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from enum import StrEnum
from inspect import Parameter, signature
from typing import Annotated

import typer

from rtlgym.grading.settings import Protocol, SimulatorName
from rtlgym.rewards import Coefficients


class SandboxName(StrEnum):
    AUTO = "auto"
    BUBBLEWRAP = "bubblewrap"
    LANDLOCK = "landlock"
    DOCKER = "docker"
    NONE = "none"


PROBLEMS_HELP = (
    "A file or folder of problems or Verilog, a benchmark's name, hf:OWNER/NAME[:SPLIT], "
    "or a built-in source: written, composed or generated[:FAMILY,...]."
)

Problems = Annotated[str, typer.Argument(metavar="PROBLEMS", help=PROBLEMS_HELP, show_default=False)]
Ids = Annotated[list[str] | None, typer.Option("--id", help="Only this problem; * and ? match. May repeat.")]
Categories = Annotated[list[str] | None, typer.Option("--category", help="Only this category. May repeat.")]
Difficulties = Annotated[list[str] | None, typer.Option("--difficulty", help="Only this difficulty. May repeat.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Answers graded at once. Default: one per core.")]
Sandbox = Annotated[SandboxName, typer.Option(envvar="RTLGYM_SANDBOX", help="How programs are confined.")]
_REWARD_HELP = (
    "How a verdict becomes a number: staged, hierarchical, binary, pass-rate (of which a constant output can earn "
    "most), or your own, as package.module:function, file.py:function or an entry point's name."
)
RewardChoice = Annotated[str, typer.Option("--reward", metavar="NAME", help=_REWARD_HELP)]
COEFFICIENTS = {item.name: Annotated[float, typer.Option(help=item.metadata["help"])] for item in fields(Coefficients)}
Strict = Annotated[bool, typer.Option("--strict", help="Check a passing design against the reference on every input.")]
Lint = Annotated[bool, typer.Option("--lint", help="Add lint warnings, latches, loops and what does not synthesize.")]
Quality = Annotated[bool, typer.Option("--quality", help="Add area, delay and power, and --lint.")]
Liberty = Annotated[str | None, typer.Option(metavar="FILE", help="The cell library for --quality.")]
Coverage = Annotated[bool, typer.Option("--coverage", help="Add line and toggle coverage under the test.")]
SimulatorChoice = Annotated[SimulatorName, typer.Option("--simulator", help="Verilator has no x or z.")]
ProtocolChoice = Annotated[
    Protocol,
    typer.Option("--protocol", help="rtlgym: the truest verdict. official: the benchmark's own, faults included."),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither use nor keep stored verdicts.")]
MaxTurns = Annotated[
    int | None, typer.Option(help="Replies in an episode; a failed one gets feedback. Default: 1, or 20 for --agent.")
]
Agent = Annotated[bool, typer.Option("--agent", help="The model lists, reads, writes and simulates files.")]


def with_coefficients(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that ends in `**coefficients` a flag for each coefficient of the reward."""
    *own, _ = signature(command).parameters.values()
    flags = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(Coefficients, name), annotation=flag)
        for name, flag in COEFFICIENTS.items()
    ]
    vars(command)["__signature__"] = signature(command).replace(parameters=[*own, *flags])
    return command
