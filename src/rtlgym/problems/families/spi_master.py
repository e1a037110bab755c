"""The controlling side of an SPI link, which sends one word and receives another."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    bits: int
    high_first: bool
    half: int
    """The cycles in half a period of the serial clock."""
    rest: int
    late: bool
    """The serial clock is away from rest in the first half of each bit, not the second."""


def choose(rng: SeededRandom) -> Spec:
    control = Control.choose(rng, may_enable=False)
    return Spec(control, rng.between(3, 10), rng.flip(), rng.between(1, 3), rng.between(0, 1), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    start, d, q = style.pick(("start", "tx_data", "rx_data"), ("go", "command", "response"))
    sck, out, back, select = style.pick(("sck", "mosi", "miso", "cs_n"), ("sclk", "sdo", "sdi", "ss_n"))
    first = spec.rest ^ spec.late
    lines = [
        f"It is an SPI controller. {clocking.on_reset(f'makes it idle and sets {q} to 0')}",
        f"While it is idle, {select} is 1, {sck} is {spec.rest} and {out} is 0.",
        clocking.each_edge(f"an idle controller that sees {start} at 1 takes {d} and begins a transfer at once"),
        f"During a transfer {select} is 0, and {out} shows each bit of the taken word for {2 * spec.half} clock "
        f"cycles, {'most' if spec.high_first else 'least'} significant first.",
        f"{sck} is {first} in the first half of each bit and {1 - first} in the second. "
        f"{back} is sampled at the clock edge between the halves.",
        f"The edge that ends the last bit makes it idle, and {q} takes the samples, in the same bit order. "
        f"{q} holds at all other times.",
        f"{start} is ignored during a transfer, and at the edge that ends it.",
    ]
    ports = [Port("input", start), Port("input", d, spec.bits), Port("input", back)]
    ports += [Port("output", sck), Port("output", out), Port("output reg", select), Port("output reg", q, spec.bits)]
    names = {"start": start, "d": d, "q": q, "sck": sck, "out": out, "back": back, "select": select}
    return Module(
        style.pick("spi_master", "spi_host", "spi_port", "serial_link"),
        [*clocking.ports, *ports],
        "\n".join(lines),
        render("spi_master.sv.jinja", spec=spec, clocking=clocking, **names),
    )


FAMILY = Family(5, choose, write, unseen=True)
