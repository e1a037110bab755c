"""How many times a short pattern occurs in a vector. A pattern of one bit makes it a population count."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    width: int
    pattern: str
    threshold: int | None


def choose(rng: SeededRandom) -> Spec:
    pattern = "".join(rng.pick("0", "1") for _ in range(rng.pick(1, 2, 3, 3)))
    width = rng.between(9, 24)
    # Near the mean count, so that random inputs fall on both sides of it.
    return Spec(width, pattern, (width >> len(pattern)) + rng.between(0, 1) if rng.between(0, 2) else None)


def write(spec: Spec, style: Style) -> Module:
    (a, _, _), out, flag = style.operands(), style.pick("count", "total", "hits"), style.pick("enough", "many", "over")
    size, lead = len(spec.pattern), style.pick("{} is the number of", "{} counts the").format(out)
    literal = f"{size}'b{spec.pattern}"
    counted = (
        f"bits of {a} that are {spec.pattern}"
        if size == 1
        else f"slices of {size} neighbouring bits of {a} that equal {literal}, overlapping slices included"
    )
    ports = [Port("input", a, spec.width), Port("output reg", out, spec.width.bit_length())]
    behaviour = f"It is combinational. {lead} {counted}."
    if spec.threshold:
        ports.append(Port("output", flag))
        behaviour += f" {flag} is 1 exactly when {out} is {spec.threshold} or more."
    body = render("bit_counter.sv.jinja", spec=spec, a=a, out=out, flag=flag, size=size, literal=literal)
    return Module(style.pick("bit_count", "census", "weigh", "occurrences"), ports, behaviour, body)


FAMILY = Family(3, choose, write)
