"""How closely the grader looks at a design, beyond the problem's own test under Icarus."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from rtlgym.errors import InputError
from rtlgym.rewards import Reward


class SimulatorName(StrEnum):
    """The table of simulators. Each is a module of `simulators/`."""

    ICARUS = "icarus"
    VERILATOR = "verilator"


class Protocol(StrEnum):
    RTLGYM = "rtlgym"
    """The truest verdict that we can give."""
    OFFICIAL = "official"
    """The benchmark's own verdict, faults included."""


@dataclass(frozen=True, kw_only=True)
class GraderSettings:
    """Only `strict`, `simulator` and `protocol` can change a verdict's status. The rest add facts to it."""

    strict: bool = False
    """Check a design that passes against the reference, on every input."""
    lint: bool = False
    """Add `structure`."""
    quality: bool = False
    """Add `quality`, and the `structure` that it rests on."""
    liberty: str | None = None
    """The path of a cell library in place of the default. It turns on `quality`."""
    coverage: bool = False
    """Add `coverage`."""
    simulator: str = SimulatorName.ICARUS
    protocol: str = Protocol.RTLGYM

    def __post_init__(self) -> None:
        if self.simulator not in list(SimulatorName):
            raise InputError(f"unknown simulator {self.simulator!r}; choose from {', '.join(SimulatorName)}")
        if self.protocol not in list(Protocol):
            raise InputError(f"unknown protocol {self.protocol!r}; choose from {', '.join(Protocol)}")
        looks_closer = self.strict or self.lint or self.quality or self.coverage or self.liberty is not None
        if self.protocol == Protocol.OFFICIAL and (looks_closer or self.simulator != SimulatorName.ICARUS):
            raise InputError(
                "--protocol official is the benchmark's own verdict, so it takes none of "
                "--strict, --simulator, --lint, --quality, --liberty and --coverage"
            )
        if self.liberty is not None:
            object.__setattr__(self, "quality", True)

    def for_reward(self, reward: Reward) -> Self:
        """These settings, and whatever else gives the facts that `reward` weighs."""
        needs: dict[str, Any] = dict.fromkeys(() if self.protocol == Protocol.OFFICIAL else reward.needs, True)
        return replace(self, **needs)
