"""The verdict record: the facts about one answer. Weights belong to `rewards`."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    """How grading ended. Only `ERROR` and `UNSUPPORTED` say nothing about the answer."""

    PASSED = "passed"
    MISMATCH = "mismatch"
    COMPILE_ERROR = "compile_error"
    NO_CODE = "no_code"
    REJECTED = "rejected"
    RESOURCE_LIMIT = "resource_limit"
    UNTESTED = "untested"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


class Stage(StrEnum):
    """The last stage that the answer entered, in order."""

    EXTRACT = "extract"
    SYNTAX = "syntax"
    PORTS = "ports"
    TEST = "test"


class Pattern(StrEnum):
    """What the differences between two traces look like. It is a guess at the cause."""

    RESET = "reset"
    EARLY = "early"
    LATE = "late"
    UNKNOWN_VALUE = "unknown_value"
    LOGIC = "logic"


@dataclass(frozen=True)
class Mismatch:
    """The first wrong sample of a trace. Values are binary strings, by port name. A clock cycle is two samples."""

    sample: int
    inputs: dict[str, str]
    expected: dict[str, str]
    actual: dict[str, str]
    start: int = 0
    """The number of the window's first sample."""
    window: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """`inputs`, `expected` and `actual`, from 8 samples before to 7 after. Wide ports get fewer samples."""
    clocks: tuple[str, ...] = ()
    resets: tuple[tuple[str, str], ...] = ()
    """Each reset's name, and the value that asserts it: `("rst_n", "0")`."""
    pattern: Pattern = Pattern.LOGIC


class ProofResult(StrEnum):
    PROVED = "proved"
    BOUNDED = "bounded"
    COUNTEREXAMPLE = "counterexample"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Proof:
    """How a design that passed its test compares with the reference. Only a counterexample fails it."""

    result: ProofResult
    detail: str
    cycles: int | None = None
    """For `bounded`, the clock cycles within which there is no difference."""
    parameters: tuple[dict[str, str], ...] = ()
    """Each setting of the reference's parameters that the result holds for. It says nothing of any other."""


@dataclass(frozen=True)
class Flaw:
    kind: str
    """`unsynthesizable`, `latch`, `loop` or `drivers`; or, in capitals, the name of a Verilator warning."""
    message: str
    in_reference: bool = False
    """The reference has a flaw of this kind too, so the problem may well ask for it."""

    @property
    def is_warning(self) -> bool:
        return self.kind.isupper()


@dataclass(frozen=True)
class Structure:
    """What lint and synthesis find in a design that compiles."""

    flaws: tuple[Flaw, ...] = ()

    @property
    def sound(self) -> bool:
        """It has at most warnings, and flaws that the reference shares."""
        return all(flaw.is_warning or flaw.in_reference for flaw in self.flaws)

    @property
    def warnings(self) -> int:
        return sum(flaw.is_warning and not flaw.in_reference for flaw in self.flaws)


@dataclass(frozen=True)
class Quality:
    """What the synthesized design costs. A figure that could not be had is None, and `note` says why."""

    area: float | None = None
    """In the library's unit, which is usually square micrometres."""
    delay: float | None = None
    """The longest path, in nanoseconds."""
    power: float | None = None
    """In microwatts."""
    relative: dict[str, float] = field(default_factory=dict)
    """Each figure divided by the reference's, or with no reference by the unchanged input's."""
    library: str = ""
    faithful: bool = True
    """The synthesized design behaves as the simulated one does."""
    note: str = ""


@dataclass(frozen=True)
class Coverage:
    """The shares of the design's lines and branches that its test runs, and of its bits' rises and falls."""

    line: float | None = None
    toggle: float | None = None
    missed_lines: tuple[int, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Verdict:
    """What happened to one answer."""

    status: Status
    stage: Stage
    feedback: str
    """Short text that a model or a person can act on."""
    well_formed: bool = False
    """The reply has a module inside a closed fence or answer tag."""
    checks_passed: int = 0
    checks_total: int = 0
    baseline: int = 0
    """The checks that the best constant output passes, or the unchanged input if that is more."""
    mismatch: Mismatch | None = None
    messages: str = ""
    """What the tools printed, shortened."""
    proof: Proof | None = None
    structure: Structure | None = None
    quality: Quality | None = None
    coverage: Coverage | None = None
    simulator: str | None = None
    """`icarus` or `verilator`. None if the answer was refused before it reached one."""

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def compiled(self) -> bool:
        """The design compiles with the required top and ports."""
        return self.stage is Stage.TEST

    @property
    def judged(self) -> bool:
        """The verdict is about the answer, not about the grader or the problem."""
        return self.status not in (Status.ERROR, Status.UNSUPPORTED)

    def to_dict(self) -> dict[str, Any]:
        """The fields and `passed`, ready for JSON."""
        return {"status": self.status, "passed": self.passed, **asdict(self)}
