"""Inputs that aim at what a design compares them with. A stretch starts with a reset, and goes through phases.

A phase is a seed and a number of cycles. The seed settles how each input behaves: a flag is rare, common or held, and
a word is noise, small, one of a few, or made of the constants that the design looks for in its slices. A shorter phase
of the same seed is the start of a longer one, so a search can cut a stretch where it reached something, and go on.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from random import Random

from rtlgym.grading.stimulus.lanes import Lane
from rtlgym.module_test import Stretch
from rtlgym.verilog.clocks import InputRoles
from rtlgym.verilog.compared_fields import ComparedSignal, Field
from rtlgym.verilog.ports import Port

Draw = Callable[[], int]

_RESET_CYCLES = 2
_DISTURBS = re.compile(r"clr|clear|flush|abort|kill|err|pause|halt|test|scan", re.IGNORECASE)
_ENABLES = re.compile(r"cyc|(^|_)(en|ce|cs|sel|enable)($|_)", re.IGNORECASE)
_IS_SMALL = re.compile(r"len|size|count|cnt|div|delay|period|limit|dest", re.IGNORECASE)
_IS_A_MASK = re.compile(r"strb|keep|mask|sel|valid|ready|cyc|stb", re.IGNORECASE)
_CHANCES = (0, 0.03, 0.2, 0.5, 0.5, 0.8, 0.97, 1)


class DirectedInputs:
    def __init__(self, inputs: Sequence[Port], roles: InputRoles, signals: Sequence[ComparedSignal]) -> None:
        """The clocks are first in `inputs`."""
        self._roles, self._signals = roles, signals
        self._clocks = [port for port in inputs if port.name in roles.clocks]
        self._others = [port for port in inputs if port.name not in roles.clocks]
        self.flags = [port.name for port in self._others if port.width == 1 and port.name not in roles.resets]
        self.reset_cycles = _RESET_CYCLES * max(len(self._clocks), 1) * bool(roles.resets)

    def words(self, stretch: Stretch) -> list[int]:
        """One for each step. A seed of `-1 - N` holds flag N high, and every other low."""
        cycles = chain.from_iterable(self._phase(seed, count) for seed, count in stretch)
        return self._clocked([*self._phase(stretch[0][0], self.reset_cycles, resetting=True), *cycles])

    def words_for_transfers(self, seed: int, cycles: int, lanes: Sequence[Lane], timing: int) -> list[int]:
        """Only payloads and handshakes change, and `timing` varies the handshakes alone."""
        width = sum(port.width for port in (*self._clocks, *self._others))
        payload = (range(bits.start, bits.end) for lane in lanes if lane.is_input for bits in lane.payload)
        flow = [
            column for lane in lanes for column in (lane.valid, lane.ready) if column is not None and column < width
        ]
        steady = ~sum(1 << width - 1 - column for column in {*chain.from_iterable(payload), *flow})
        drawn, random = list(self._phase(seed, cycles)), Random(f"{seed}/{timing}")
        chances = {1 << width - 1 - column: random.choice((0.3, 0.6, 1)) for column in flow}
        flow_bits = sum(chances)
        words = [
            drawn[0] & steady
            | word & ~steady & ~flow_bits
            | sum(bit for bit in chances if random.random() < chances[bit])
            for word in drawn
        ]
        resetting = self._phase(seed, self.reset_cycles, resetting=True)
        return self._clocked([*(word & ~flow_bits for word in resetting), *words[self.reset_cycles :]])

    def _clocked(self, cycles: list[int]) -> list[int]:
        """Each word comes just after a rising edge, and lasts until the next."""
        if not self._clocks:
            return cycles
        shift, count = sum(port.width for port in self._others), len(self._clocks)
        return [
            sum((step // (index + 1) & 1) << count - 1 - index for index in range(count)) << shift | word
            for step, word in enumerate([word for word in cycles for _ in range(2)][1:] + cycles[-1:])
        ]

    def _phase(self, seed: int, cycles: int, resetting: bool = False) -> Iterator[int]:
        random = Random(seed)
        draws = [(port.width, self._behaviour(port, seed, random, resetting)) for port in self._others]
        # Held inputs let a slow design finish what they began.
        hold = random.choice((0, 0, 0, 0.5, 0.9))
        word = 0
        for cycle in range(cycles):
            if not cycle or random.random() >= hold:
                word = 0
                for width, draw in draws:
                    word = word << width | draw()
            yield word

    def _behaviour(self, port: Port, seed: int, random: Random, resetting: bool) -> Draw:
        if port.name in self._roles.resets:
            return lambda: self._roles.resets[port.name] ^ (not resetting)
        if port.width > 1:
            return self._word(port, random, steady=seed < 0)
        if seed < 0:
            return lambda: int(self.flags.index(port.name) == -1 - seed)
        chance = random.choice(_CHANCES)
        if _DISTURBS.search(port.name) and random.random() < 0.8:
            chance = random.choice((0, 0, 0.01))
            chance = 1 - chance if re.search(r"_n[io]?$", port.name) else chance
        elif _ENABLES.search(port.name) and random.random() < 0.5:
            chance = 0.97
        return lambda: int(random.random() < chance)

    def _word(self, port: Port, random: Random, steady: bool) -> Draw:
        width, ones = port.width, (1 << port.width) - 1

        def noise() -> int:
            return random.getrandbits(width)

        def corner() -> int:
            bit = 1 << random.randrange(width)
            return random.choice((0, ones, bit, ones ^ bit, bit - 1, ones - bit + 1))

        def small() -> int:
            return random.getrandbits(random.randint(1, 5)) & ones

        def dense() -> int:
            return ones if random.random() < 0.7 else noise() | noise()

        kinds: list[Draw] = [noise, noise, noise, corner, small, lambda: noise() & noise() & noise()]
        kinds += [small] * 8 * bool(_IS_SMALL.search(port.name)) + [dense] * 6 * bool(_IS_A_MASK.search(port.name))
        own = [signal for signal in self._signals if (signal.name, signal.width) == (port.name, width)]
        alike = [signal for signal in self._signals if width // 2 <= signal.width <= width or 4 <= signal.width < width]
        same = [signal for signal in alike if signal.width == width]
        for signals, weight in ((own, 16), (same, 3), (alike, 1)):
            if signals:
                signal = random.choice(signals)
                # A bus address often loses its lowest bits before it is compared.
                shift = min(random.choice((0, 2, 2, width)), width - signal.width)
                kinds += [lambda s=signal, n=shift: _composed(s, random) << n] * weight
        kind = noise if steady else random.choice(kinds)
        if steady or random.random() < 0.65:
            return lambda: kind() if random.random() < 0.95 else noise()
        few = [kind() for _ in range(random.choice((1, 2, 4)))]
        return lambda: random.choice(few)


def _composed(signal: ComparedSignal, random: Random) -> int:
    """Noise, with a constant in most of the slices that do not overlap."""
    value, taken = random.getrandbits(signal.width), 0
    for field in random.sample(signal.fields, len(signal.fields)):
        mask = (1 << field.width) - 1 << field.low
        if not mask & taken and random.random() < 0.9:
            value, taken = value & ~mask | _filled(field, random) << field.low, taken | mask
    return value


def _filled(field: Field, random: Random) -> int:
    pattern = random.choice(field.patterns)
    free = int(pattern.replace("1", "0").replace("?", "1"), 2)
    return int(pattern.replace("?", "0"), 2) | random.getrandbits(field.width) & free
