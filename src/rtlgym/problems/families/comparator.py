"""A test of an unsigned input against a threshold, a value or a range."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_WORDS = {
    "==": "equal to",
    "!=": "not equal to",
    "<": "less than",
    "<=": "at most",
    ">": "greater than",
    ">=": "at least",
}


class Spec(NamedTuple):
    """The bounds are included and never at an end of the input's range, so each set of values has one spec."""

    width: int
    low: int | None
    high: int | None
    outside: bool = False


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(4, 8)
    low, high = sorted(rng.between(1, 2**width - 2) for _ in range(2))
    return rng.pick(
        Spec(width, low, None),
        Spec(width, None, high),
        Spec(width, low, low, rng.flip()),
        Spec(width, low, high, rng.flip()),
    )


def _tests(spec: Spec, strict: bool) -> list[tuple[str, int]]:
    if spec.low is not None and spec.high is not None:
        if spec.low == spec.high:
            return [("!=" if spec.outside else "==", spec.low)]
        if spec.outside:
            return [("<", spec.low), (">", spec.high)]
    tests = []
    if spec.low is not None:
        tests.append((">", spec.low - 1) if strict else (">=", spec.low))
    if spec.high is not None:
        tests.append(("<", spec.high + 1) if strict else ("<=", spec.high))
    return tests


def write(spec: Spec, style: Style) -> Module:
    value, out = style.pick("value", "level", "data", "x"), style.pick("hit", "flag", "match", "out")
    tests = _tests(spec, style.pick("strict", "inclusive") == "strict")
    word, operator = (" or ", " || ") if spec.outside else (" and ", " && ")
    words = word.join(f"{_WORDS[relation]} {bound}" for relation, bound in tests)
    return Module(
        style.pick("compare", "check_value", "detector", "monitor"),
        [Port("input", value, spec.width), Port("output", out)],
        style.pick(
            "{} is 1 when the unsigned input {} is {}, and 0 otherwise.",
            "Set {} high exactly when the unsigned input {} is {}.",
        ).format(out, value, words),
        f"assign {out} = {operator.join(f'{value} {relation} {bound}' for relation, bound in tests)};",
    )


FAMILY = Family(1, choose, write)
