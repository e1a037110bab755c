"""A module's channels, placed in the columns of its trace. A `valid` of several bits gives a lane for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from rtlgym.module_test import Channel
from rtlgym.verilog.ports import Port

_AXI = re.compile(r"(^|[_.])(t|aw|ar|w|b|r)valid", re.IGNORECASE)
ONE = ord("1")
"""A high bit in a sample. A low one is `ONE - 1`."""


@dataclass(frozen=True)
class Bits:
    name: str
    start: int
    width: int

    @property
    def end(self) -> int:
        return self.start + self.width


@dataclass(frozen=True)
class Lane:
    """Each single signal is given by its column."""

    name: str
    is_input: bool
    valid: int
    ready: int | None
    stalls: bool
    cycle: int | None
    write: int | None
    last: int | None
    payload: tuple[Bits, ...]
    clock: int | None
    is_axi: bool
    answers: tuple["Lane", ...] = ()

    @property
    def data(self) -> list[Bits]:
        return [bits for bits in self.payload if "dat" in bits.name.lower()]

    @property
    def strobes(self) -> tuple[Bits, Bits] | None:
        """The data, and the bits that say which of its bytes count."""
        enables = (bits for bits in self.payload if re.search("keep|strb", bits.name, re.IGNORECASE))
        pairs = ((data, bits) for bits in enables for data in self.data if data.width == 8 * bits.width > 8)
        return next(pairs, None)

    def offers(self, sample: bytes) -> bool:
        return sample[self.valid] == ONE and (self.cycle is None or sample[self.cycle] == ONE)

    def is_edge(self, sample: bytes, following: bytes) -> bool:
        """Whether its clock rises just after `sample`."""
        return self.clock is not None and sample[self.clock] < following[self.clock]

    def passes(self, sample: bytes) -> bool:
        return self.offers(sample) and (self.ready is None or sample[self.ready] == ONE - self.stalls)


def lanes_of(channels: Sequence[Channel], ports: Sequence[Port], clocks: Sequence[str]) -> list[Lane]:
    """`ports` are in the trace's order. A channel that does not fit them gives none, so it is compared exactly."""
    starts = accumulate((port.width for port in ports), initial=0)
    placed = {port.name: Bits(port.name, start, port.width) for port, start in zip(ports, starts, strict=False)}
    inputs = {port.name for port in ports if port.direction == "input"}
    lanes: dict[tuple[str, str], Lane] = {}
    for channel in channels:
        # The clock whose name starts most like the channel's.
        clock = max(clocks, key=lambda name: _kinship(name, channel.valid), default=None)
        for index, place in _by_lane(channel, placed).items():
            payload = tuple(place[name] for name in channel.payload if name in place)
            valid, ready, cycle, write = (
                place[name].start if name in place else None
                for name in (channel.valid, channel.ready, channel.cycle, channel.write)
            )
            last = next((bits.start for bits in payload if "last" in bits.name.lower() and bits.width == 1), None)
            if valid is not None and (channel.ready is None or ready is not None):
                lanes[channel.valid, index] = Lane(
                    channel.valid + index,
                    place[channel.valid].name in inputs,
                    *(valid, ready, channel.stalls, cycle, write, last, payload),
                    placed[clock].start if clock else None,
                    bool(_AXI.search(channel.valid)),
                )
    requests = {channel.valid: channel.answers for channel in channels}
    return [
        replace(lane, answers=tuple(lanes[other, index] for other in requests[name] if (other, index) in lanes))
        for (name, index), lane in lanes.items()
    ]


def _by_lane(channel: Channel, placed: dict[str, Bits]) -> dict[str, dict[str | None, Bits]]:
    """For each lane, by its index, the bits of each port that are its own."""
    names = [name for name in (channel.valid, channel.ready, channel.cycle, *channel.payload) if name]
    if channel.valid not in placed:
        indices = [name.removeprefix(channel.valid) for name in placed if name.startswith(f"{channel.valid}[")]
        return {index: {name: placed[name + index] for name in names if name + index in placed} for index in indices}
    count = placed[channel.valid].width
    parts = [(name, placed[name], placed[name].width // count) for name in names if name in placed]
    return {
        f"[{lane}]" * (count > 1): {
            name: Bits(name, bits.end - (lane + 1) * width, width)
            for name, bits, width in parts
            if width * count == bits.width
        }
        for lane in range(count)
    }


def _kinship(clock: str, signal: str) -> int:
    words = set(clock.lower().split("_")) & set(signal.lower().split("_")) - {"i", "o"}
    return len(words) + sum(clock.lower().startswith(signal.lower()[:length]) for length in range(1, len(signal)))
