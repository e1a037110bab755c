"""A trace: a design's inputs and outputs over time, and how two traces are compared."""

import hashlib
import struct
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from rtlgym.grading.checks.trace.mismatch_pattern import CARED, Excerpt, pattern_of
from rtlgym.verdict import Mismatch, Pattern
from rtlgym.verilog.clocks import InputRoles
from rtlgym.verilog.ports import Port

_CONSTANTS_TRIED = 32
_WINDOW_SAMPLES, _WINDOW_BITS = 16, 2048
_PATTERN_SAMPLES = 1024


@dataclass(frozen=True)
class Trace:
    """Its text has a character for each bit of each sample, the inputs and then the outputs, with nothing between."""

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    packed: bytes
    size: int
    digest: bytes
    roles: InputRoles = field(default_factory=InputRoles)

    @classmethod
    def of(
        cls, inputs: Sequence[Port], outputs: Sequence[Port], text: bytes, roles: InputRoles | None = None
    ) -> "Trace":
        return cls(
            tuple(inputs), tuple(outputs), zlib.compress(text, 1), len(text), _digest(text), roles or InputRoles()
        )

    @property
    def text(self) -> bytes:
        return zlib.decompress(self.packed)

    def samples(self) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
        """Each sample's inputs and outputs, as binary strings by port name."""
        sides = struct.iter_unpack("{}s{}s".format(*self._widths), self.text)
        return ((_by_port(inputs, self.inputs), _by_port(outputs, self.outputs)) for inputs, outputs in sides)

    @property
    def checks(self) -> int:
        """The samples in which some output is not a don't-care."""
        return self._totals[0]

    @property
    def baseline(self) -> int:
        """The checks that the best constant output passes."""
        return self._totals[1]

    def constant_outputs(self) -> set[str]:
        """The outputs that never change, once they are known."""
        rows = self._distinct_outputs(self.text)
        values = {port.name: {row[port.name] for row in rows if "x" not in row[port.name]} for port in self.outputs}
        return {name for name, seen in values.items() if len(seen) < 2}

    def compared_outputs(self) -> set[str]:
        """The outputs of which some bit is ever known."""
        rows = self._distinct_outputs(self.text)
        return {port.name for port in self.outputs if any(row[port.name].strip("x") for row in rows)}

    def floating_outputs(self) -> set[str]:
        """The outputs of which some bit is ever z."""
        text = self.text
        rows = self._distinct_outputs(text) if b"z" in text else []
        return {port.name for port in self.outputs if any("z" in row[port.name] for row in rows)}

    def compare(self, actual: bytes, start: int = 0) -> tuple[int, Mismatch | None]:
        """The checks from sample `start` on that `actual`, a trace of the same length, fails, and the first of them."""
        if _digest(actual) == self.digest:
            return 0, None
        text = self.text
        pairs = list(zip(self._output_bits(text), self._output_bits(actual), strict=True))
        counts = Counter(pairs[start:]).items()
        wrong = {pair: count for pair, count in counts if pair[0] != pair[1] and not agree(*pair)}
        if not wrong:
            return 0, None
        return sum(wrong.values()), self._mismatch(text, pairs, pairs.index(next(iter(wrong)), start))

    def _mismatch(self, text: bytes, pairs: list[tuple[bytes, bytes]], sample: int) -> Mismatch:
        width = sum(port.width for port in (*self.inputs, *self.outputs, *self.outputs))
        count = max(2, min(_WINDOW_SAMPLES, _WINDOW_BITS // width))
        start = max(0, sample - count // 2)
        step, first = sum(self._widths), max(0, sample - _PATTERN_SAMPLES // 8)
        shown = pairs[start : sample + count - count // 2]
        rows = [
            (
                _by_port(text[at * step : (at + 1) * step], self.inputs),
                _by_port(expected, self.outputs),
                _by_port(actual, self.outputs),
            )
            for at, (expected, actual) in enumerate(shown, start)
        ]
        window = {
            side: {name: [row[index][name] for row in rows] for name in rows[0][index]}
            for index, side in enumerate(("inputs", "expected", "actual"))
        }
        resets = tuple((name, str(level)) for name, level in self.roles.resets.items())
        pattern = self._pattern(
            text[first * step : (first + _PATTERN_SAMPLES) * step], pairs[first : first + _PATTERN_SAMPLES]
        )
        return Mismatch(sample, *rows[sample - start], start, window, tuple(self.roles.clocks), resets, pattern)

    def _pattern(self, text: bytes, pairs: list[tuple[bytes, bytes]]) -> Pattern:
        columns, end = {}, 0
        for port in self.inputs:
            end += port.width
            columns[port.name] = end - 1

        def at_level(name: str, level: int) -> list[bool]:
            column, character = columns[name], b"01"[level]
            return [bit == character for bit in text[column :: sum(self._widths)]]

        never = [False] * len(pairs)
        resets = [at_level(*reset) for reset in self.roles.resets.items()]
        high = at_level(self.roles.clocks[0], 1) if self.roles.clocks else [True] * len(pairs)
        expected, actual = zip(*pairs, strict=True)
        return pattern_of(Excerpt(expected, actual, high, list(map(any, zip(never, *resets, strict=True)))))

    @cached_property
    def _widths(self) -> tuple[int, int]:
        return sum(port.width for port in self.inputs), sum(port.width for port in self.outputs)

    def _distinct_outputs(self, text: bytes) -> list[dict[str, str]]:
        return [_by_port(bits, self.outputs) for bits in set(self._output_bits(text))]

    def _output_bits(self, text: bytes) -> Iterator[bytes]:
        return chain.from_iterable(struct.iter_unpack("{}x{}s".format(*self._widths), text))

    @cached_property
    def _totals(self) -> tuple[int, int]:
        counts = Counter(self._output_bits(self.text))
        del counts[b"x" * self._widths[1]]
        if b"x" not in b"".join(counts):
            return counts.total(), max(counts.values(), default=0)
        patterns = counts.most_common()
        partial = [(bits, count) for bits, count in patterns if b"x" in bits]
        best = patterns[0][1]
        # With don't-cares one constant can satisfy several patterns. Grow each common one by those that fit it.
        for constant, _ in patterns[:_CONSTANTS_TRIED]:
            for bits, _ in patterns:
                if b"x" in constant and agree(bits, filled := _filled(constant, bits)):
                    constant = filled
            whole = counts[constant] if b"x" not in constant else 0
            best = max(best, whole + sum(count for bits, count in partial if agree(bits, constant)))
        return counts.total(), best


def agree(expected: bytes, actual: bytes) -> bool:
    """An x in `expected` is a don't-care. Every other bit must be the same."""
    return not (int.from_bytes(expected) ^ int.from_bytes(actual)) & int.from_bytes(expected.translate(CARED))


def _filled(bits: bytes, filler: bytes) -> bytes:
    cared = int.from_bytes(bits.translate(CARED))
    return (int.from_bytes(bits) & cared | int.from_bytes(filler) & ~cared).to_bytes(len(bits))


def _digest(text: bytes) -> bytes:
    return hashlib.sha256(text).digest()


def _by_port(bits: bytes, ports: Sequence[Port]) -> dict[str, str]:
    values = {}
    for port in ports:
        values[port.name], bits = bits[: port.width].decode(), bits[port.width :]
    return values
