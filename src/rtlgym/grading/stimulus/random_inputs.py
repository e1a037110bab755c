"""Inputs for a problem that has only a reference. The same reference always gets the same inputs.

A small combinational design gets every input. Otherwise the inputs are random, in phases that lean different ways,
because uniform noise seldom fills a counter or makes two words equal. Inputs change in both halves of a clock cycle,
which tells one edge from the other, and a synchronous reset from an asynchronous one.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from rtlgym.grading.render import render
from rtlgym.grading.stimulus.lanes import Lane
from rtlgym.verilog.clocks import InputRoles
from rtlgym.verilog.ports import Port

_EXHAUSTIVE_BITS = 12
_COMBINATIONAL_STEPS = 2000
_MIXED_PHASES, _MIXED_STEPS = 32, 64
_STEADY_PHASES, _STEADY_STEPS = 8, 540  # long enough to fill eight bits
_CONSTANT_STEPS = 200
LONGEST_STEPS = 24_000  # for the steady phases of a design whose counters run long
_SETTLING_STEPS = 4

Values = dict[str, int]


@dataclass(frozen=True)
class Stimulus:
    text: str
    files: dict[str, str]
    skipped: int
    """The steps before the first reset takes hold, when outputs are nobody's business."""
    tops: Sequence[str] = ("rtlgym_stimulus",)


@dataclass(frozen=True)
class HandshakeRules:
    """What a stimulus needs to follow a design's channels."""

    lanes: Sequence[Lane]
    outputs: Sequence[Port]
    resets: Sequence[tuple[int, int]]
    """The column of each, and the level at which it is active."""
    transfers: int = 0
    """Unless it is 0, each lane sends just this many in every `steps`, and the same ones whatever the design's pace."""
    steps: int = 0


def make_stimulus(
    inputs: Sequence[Port], roles: InputRoles, seed: int, limits: Sequence[str] = (), longest: int = LONGEST_STEPS
) -> Stimulus:
    """`limits` are Verilog expressions that every step satisfies. `longest` bounds the steps for long counters."""
    return playing(drawn_words(inputs, roles, seed, longest), inputs, roles, _settling(inputs, roles), limits)


def drawn_words(inputs: Sequence[Port], roles: InputRoles, seed: int, longest: int) -> list[int]:
    random = Random(seed)
    clocks, others = _clocks_and_others(inputs, roles)
    resets, settling = _resets(others, roles), _settling(inputs, roles)
    data = _Data([port for port in others if port.name not in resets], roles.constants, random)
    steps = _sequential(data, resets, settling, roles.horizon, longest) if clocks or resets else _combinational(data)
    words = []
    for step, values in enumerate(steps):
        word = 0
        for slowness in range(1, len(clocks) + 1):
            word = word << 1 | step // slowness & 1
        for port in others:
            word = word << port.width | values[port.name]
        words.append(word)
    return words


def replayed(inputs: Sequence[Port], roles: InputRoles, rows: Sequence[Mapping[str, str]]) -> Stimulus:
    """The stimulus that gives `rows` of binary strings, one a sample."""
    clocks, others = _clocks_and_others(inputs, roles)
    words = [int("0" + "".join(row[port.name] for port in clocks + others), 2) for row in rows]
    return playing(words, inputs, roles, skipped=0)


def _clocks_and_others(inputs: Sequence[Port], roles: InputRoles) -> tuple[list[Port], list[Port]]:
    clocks = [port for port in inputs if port.name in roles.clocks and port.width == 1]
    return clocks, [port for port in inputs if port not in clocks]


def _resets(ports: Sequence[Port], roles: InputRoles) -> Values:
    return {port.name: roles.resets[port.name] for port in ports if port.name in roles.resets and port.width == 1}


def _settling(inputs: Sequence[Port], roles: InputRoles) -> int:
    clocks, others = _clocks_and_others(inputs, roles)
    return _SETTLING_STEPS * len(clocks) if _resets(others, roles) else 0


def playing(
    words: Sequence[int],
    inputs: Sequence[Port],
    roles: InputRoles,
    skipped: int,
    limits: Sequence[str] = (),
    rules: HandshakeRules | None = None,
) -> Stimulus:
    """A word holds one step's inputs, with the clocks in its highest bits."""
    clocks, others = _clocks_and_others(inputs, roles)
    named = set(re.findall(r"[\w$]+", " ".join(limits)))
    limited = "".join("01"[port.name in named] * port.width for port in clocks + others)
    ports = {"inputs": inputs, "clocks": clocks, "others": others, "width": len(limited)}
    rules = rules if rules and clocks and any(lane.is_input for lane in rules.lanes) else None
    text = render("stimulus/stimulus.sv", **ports, count=len(words), limits=limits, limited=limited, rules=rules)
    return Stimulus(text, {"steps.hex": "".join(f"{word:x}\n" for word in words)}, skipped)


class _Data:
    """Draws values for the inputs that are neither clocks nor resets."""

    def __init__(self, ports: list[Port], constants: Sequence[int], random: Random) -> None:
        self.random = random
        self.ports = ports
        self.flags = [port.name for port in ports if port.width == 1]
        self.words = [port for port in ports if port.width > 1]
        self._constants = {port.name: self._in_turn(constants, port.width) for port in self.words}
        self._last = {port.name: 0 for port in ports}

    def draw(self, chances: dict[str, float], odd: float, hold: float = 0, stick: float = 0) -> Values:
        """A flag stays by `stick`, or is 1 by its chance. A word stays by `hold`, or is an unusual one by `odd`."""
        chance = self.random.random
        flags = {name: int(chance() < chances.get(name, 0.5)) for name in self.flags if chance() >= stick}
        values = self._last | flags
        for port in self.words:
            if chance() >= hold:
                value = self._unusual(port, values) if chance() < odd else self.random.getrandbits(port.width)
                values[port.name] = value & (1 << port.width) - 1
        self._last = values
        return values

    def constants(self, share: float) -> Values:
        """Words that are the reference's constants, each by `share`, so that several can match at once."""
        chosen = {name: next(turns) for name, turns in self._constants.items() if self.random.random() < share}
        return self.draw({}, odd=0.5) | chosen

    def chances(self) -> dict[str, float]:
        return {name: self.random.choice((0.05, 0.2, 0.5, 0.5, 0.8, 0.95)) for name in self.flags}

    def _in_turn(self, constants: Sequence[int], width: int) -> Iterator[int]:
        """The constants that fit, shuffled again and again, so that none is missed."""
        fitting = [constant & (1 << width) - 1 for constant in constants if constant.bit_length() <= width] or [0]
        while True:
            yield from self.random.sample(fitting, len(fitting))

    def _unusual(self, port: Port, values: Values) -> int:
        random, width = self.random, port.width
        bit, noise = random.randrange(width), random.getrandbits(width)
        other = values[random.choice(self.words).name]
        nudge = random.choice((0, 0, 1, -1))
        if random.random() < 0.1:
            return next(self._constants[port.name]) + nudge
        corner = random.choice((0, -1, 1 << width - 1))
        near = (corner + nudge, other + nudge, other ^ 1 << bit, ~other + nudge)
        return random.choice((*near, corner, other, 1 << bit, ~(1 << bit), noise >> bit, noise << bit))


def _combinational(data: _Data) -> Iterator[Values]:
    if sum(port.width for port in data.ports) <= _EXHAUSTIVE_BITS:
        rows = list(itertools.product(*(range(1 << port.width) for port in data.ports)))
        # A small table is walked several times, in different orders, to show up latches.
        rows *= max(1, 256 // len(rows))
        data.random.shuffle(rows)
        yield from (dict(zip((port.name for port in data.ports), row, strict=True)) for row in rows)
        return
    for phase in range((_COMBINATIONAL_STEPS - _CONSTANT_STEPS) // 50):
        chances = data.chances() if phase % 2 else {}
        yield from (data.draw(chances, odd=0.9 * (phase % 4 > 0)) for _ in range(50))
    yield from (data.constants(1 if step % 3 else 0.5) for step in range(_CONSTANT_STEPS))


def _sequential(data: _Data, resets: Values, settling: int, horizon: int, longest: int) -> Iterator[Values]:
    random = data.random
    idle = {name: 1 - level for name, level in resets.items()}
    for _ in range(2 * settling or _SETTLING_STEPS):
        yield data.draw({}, odd=0) | resets
    for phase in range(_MIXED_PHASES):
        chances, odd, hold = data.chances() if phase % 2 else {}, random.choice((0, 0.5, 1)), random.choice((0, 0, 0.8))
        reset_chance, stick = 0.12 * (phase % 4 == 3), 0.85 * (phase % 8 == 4)
        for _ in range(_MIXED_STEPS):
            pulled = {name: level for name, level in resets.items() if random.random() < reset_chance}
            yield data.draw(chances, odd, hold, stick) | idle | pulled
    for step in range(_CONSTANT_STEPS // 2 if data.words else 0):
        # Each lasts a whole cycle, or half would miss the clock.
        yield from [data.constants(1 if step % 3 else 0.5) | idle] * 2
    yield from (values | idle for values in _steady(data, horizon, longest))
    # A reset that misses some bits shows only once they are set.
    yield from (data.draw({}, odd=0.5) | (resets if step < _SETTLING_STEPS else idle) for step in range(16))


def _steady(data: _Data, horizon: int, longest: int) -> Iterator[Values]:
    """Long stretches with the flags held, among them all low and all high. In the last part the words are held too."""
    every = (1 << min(len(data.flags), 16)) - 1
    others = data.random.sample(range(1, every), max(0, min(every - 1, _STEADY_PHASES - 2)))
    settings = list(dict.fromkeys((every, *others, 0)))
    usual = max(_STEADY_STEPS, 4 * _STEADY_STEPS // len(settings))
    steps = max(usual, min(horizon * 21 // 10, longest // len(settings)))
    for setting in settings:
        chances = {name: float(setting >> index % 16 & 1) for index, name in enumerate(data.flags)}
        yield from (data.draw(chances, odd=0.3, hold=0.98 * (3 * step > 2 * steps)) for step in range(steps))
        # Leave the far state by every kind of input, since a full counter is where the bugs are.
        yield from (data.draw({}, odd=0.5) for _ in range(16))
