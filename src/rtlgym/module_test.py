"""How a module of a user's repository is tested: its handshakes, its own tests, and its kept inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Channel:
    """Ports that pass transfers. One happens at a rising clock edge at which `valid` and `ready` are both 1."""

    valid: str
    ready: str | None = None
    payload: tuple[str, ...] = ()
    stalls: bool = False
    """`ready` is inverted, as Wishbone's `stall` is."""
    cycle: str | None = None
    """Wishbone's `cyc`, without which `valid` does not count."""
    answers: tuple[str, ...] = ()
    """The `valid` of each channel that must make a transfer before this one may."""
    write: str | None = None
    """Wishbone's `we`. A request's data counts only with it, and its answer's only without."""


@dataclass(frozen=True)
class OwnTest:
    """A test that came with the repository. `check` and the rest are as in a `Problem`."""

    name: str
    check: str
    hidden: Mapping[str, str]
    pass_pattern: str | None = None


Stretch = tuple[tuple[int, int], ...]
"""Inputs from one reset to the next, as phases that each have a seed and a number of cycles."""


@dataclass(frozen=True)
class KeptInputs:
    """The stimulus for one setting of the parameters."""

    parameters: Mapping[str, int] = field(default_factory=dict)
    general: int = 0
    """Unless it is 0, the stimulus that any reference gets comes first, with up to this many steps for counters."""
    stretches: tuple[Stretch, ...] = ()
    counterexamples: tuple[tuple[str, ...], ...] = ()
    """From the model checker. Each step is the inputs as one hexadecimal word."""


@dataclass(frozen=True)
class KeptTest:
    """The result of strengthening, with how many of its mutants it caught and how many branches it reached."""

    inputs: tuple[KeptInputs, ...]
    caught: int = 0
    mutants: int = 0
    reached: int = 0
    branches: int = 0


@dataclass(frozen=True)
class ModuleTest:
    channels: tuple[Channel, ...] = ()
    in_order: bool = False
    """Compare each channel's transfers in order, whatever their latency."""
    clocks: tuple[str, ...] | None = None
    resets: Mapping[str, int] | None = None
    """The level at which each is active. With None, these and the clocks are found from the reference."""
    parent_parameters: tuple[Mapping[str, int], ...] = ()
    """What the modules above it set."""
    own_tests: tuple[OwnTest, ...] = ()
    kept: KeptTest | None = None
    """An exported problem carries it. With None it is made on first use."""
