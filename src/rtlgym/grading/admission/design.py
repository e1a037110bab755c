"""What admission makes of a reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.ports import Port

Code = str | Mapping[str, str]
"""A reply, or files by name."""

NO_MODULE = Verdict(Status.NO_CODE, Stage.EXTRACT, "The reply holds no Verilog module. Put one in a ```verilog fence.")


@dataclass(frozen=True)
class Submission:
    """Checked text that may be simulated, by file name, or else a `refusal`."""

    files: dict[str, str] = field(default_factory=dict)
    well_formed: bool = False
    refusal: Verdict | None = None


@dataclass(frozen=True)
class Design(Submission):
    modules: dict[str, dict[str, str]] = field(default_factory=dict)
    """The direction of each port of each module in `files`."""
    ports: tuple[Port, ...] | None = None
    """The ports of the problem's top, if it has one and the design or its context defines it."""
    library: dict[str, str] = field(default_factory=dict)
    """The problem's own files that are compiled before the design, flattened."""

    @property
    def sources(self) -> dict[str, str]:
        """All that is compiled, in order."""
        return self.library | self.files

    @property
    def text(self) -> str:
        return "".join(self.sources.values())


def refused(status: Status, stage: Stage, feedback: str) -> Design:
    return Design(refusal=Verdict(status, stage, feedback))


def unreadable(error: Exception) -> Verdict:
    """The refusal of code that crashed the parser, or took it past a cap."""
    return Verdict(Status.RESOURCE_LIMIT, Stage.SYNTAX, f"The code could not be read: {error}.")
