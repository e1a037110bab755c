"""A vector cut into equal lanes, which change places."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    lane: int
    sources: tuple[int, ...]
    """By lane of the output. The possible counts of lanes share no factor, so no two cuts give one wiring."""


def choose(rng: SeededRandom) -> Spec:
    lanes = range(rng.pick(3, 4, 4, 5, 5, 5))
    while (sources := rng.sample(lanes, len(lanes))) == tuple(lanes):
        pass
    return Spec(rng.between(2, 10), sources)


def write(spec: Spec, style: Style) -> Module:
    (a, _, _), out, count = style.operands(), style.result(), len(spec.sources)
    gathered = ", ".join(map(str, reversed(spec.sources)))
    scattered = ", ".join(str(spec.sources.index(lane)) for lane in range(count))
    wiring = style.pick(
        "From the most significant down, the lanes of {out} are lanes {gathered} of {a}.",
        "From lane 0 up, the lanes of {a} go to lanes {scattered} of {out}.",
    ).format(a=a, out=out, gathered=gathered, scattered=scattered)
    fields = (f"{a}[{(lane + 1) * spec.lane - 1}:{lane * spec.lane}]" for lane in reversed(spec.sources))
    return Module(
        style.pick("lane_swap", "shuffle", "reorder", "swizzle"),
        [Port("input", a, count * spec.lane), Port("output", out, count * spec.lane)],
        f"{a} and {out} have {count} lanes of {spec.lane} bits, and lane 0 is the least significant. {wiring}",
        f"assign {out} = {{{', '.join(fields)}}};",
    )


FAMILY = Family(1, choose, write)
