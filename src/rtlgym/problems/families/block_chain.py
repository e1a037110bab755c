"""A composition: three small blocks in a row, each a module of its own in the reference."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class _Block(NamedTuple):
    words: str
    output: str
    update: str | None = None
    """What its register `r` takes, if it has one."""


_BLOCKS = {
    "delay": _Block("a delay: its register takes {i}, and {o} is that register", "r", "i"),
    "total": _Block("an accumulator: its register increases by {i}, and {o} is that register", "r", "r + i"),
    "parity": _Block("a checksum: its register is XORed with {i}, and {o} is that register", "r", "r ^ i"),
    "slope": _Block("a differencer: its register takes {i}, and {o} is {i} minus that register", "i - r", "i"),
    "peak": _Block("a window: its register takes {i}, and {o} is the larger of {i} and it", "i > r ? i : r", "i"),
    "offset": _Block("an adder: {o} is {i} plus {k}", "i + {k}"),
    "scale": _Block("a multiplier: {o} is {i} times {k}", "i * {k}"),
    "ceiling": _Block("a limiter: {o} is the smaller of {i} and {k}", "i < {k} ? i : {k}"),
}


class Spec(NamedTuple):
    """Every block's output is a port, so no two chains behave alike."""

    control: Control
    width: int
    blocks: tuple[tuple[str, int], ...]


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(4, 10)
    kinds = rng.sample(_BLOCKS, 3)
    while not any(_BLOCKS[kind].update for kind in kinds):
        kinds = rng.sample(_BLOCKS, 3)
    # An odd factor loses no value, so whatever follows a multiplier still sees them all.
    blocks = tuple((kind, 0 if _BLOCKS[kind].update else 2 * rng.between(1, 6) + 1) for kind in kinds)
    return Spec(Control.choose(rng), width, blocks)


def write(spec: Spec, style: Style) -> Module:
    clocking, name = Clocking(spec.control, style), style.pick("chain", "datapath", "dsp_path", "cascade")
    wires = style.pick(("din", "tap1", "tap2", "dout"), ("x", "p", "q", "y"), ("sample", "early", "middle", "late"))
    lines = [
        "It is three blocks in a row. Numbers are unsigned and wrap around, and only registers add delay.",
        clocking.on_reset("sets every register to 0"),
        clocking.each_edge("all registers are updated together"),
    ]
    instances, parts = [], []
    for number, (kind, constant) in enumerate(spec.blocks, 1):
        block, source, sink = _BLOCKS[kind], wires[number - 1], wires[number]
        lines.append(f"Block {number} is {block.words.format(i=source, o=sink, k=constant)}.")
        shared = clocking.ports if block.update else []
        body = [f"assign o = {block.output.format(k=constant)};"]
        if block.update:
            body = [f"reg [{spec.width - 1}:0] r;", *body, clocking.always("r <= 0;", f"r <= {block.update};")]
        ports = [*shared, Port("input", "i", spec.width), Port("output", "o", spec.width)]
        parts.append(Module(f"{name}_{kind}", ports, "", "\n".join(body)))
        connections = [*(f".{port.name}({port.name})" for port in shared), f".i({source})", f".o({sink})"]
        instances.append(f"{name}_{kind} block{number}({', '.join(connections)});")
    ports = [Port("input", wires[0], spec.width), *(Port("output", wire, spec.width) for wire in wires[1:])]
    return Module(name, [*clocking.ports, *ports], "\n".join(lines), "\n".join(instances), parts)


FAMILY = Family(5, choose, write)
