"""The names of a design's module and signals: the usual ones, arbitrary ones, or those of an application."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from rtlgym.problems.composed.design import Design, Machine, Signal
from rtlgym.problems.families._choices import SeededRandom
from rtlgym.problems.vocabulary import arbitrary_name, camel_case, module_name, one_of, unused, vocabulary

_OPERANDS, _TIMING = ("data", "flag"), ("clock", "reset", "reset_low")
_IN_REFERENCES = ("state", "next_state", *(f"u{number}" for number in range(10)))
_Convention = Callable[[str, bool], str]
_CONVENTIONS: tuple[_Convention, ...] = (
    lambda name, is_input: name.upper(),
    lambda name, is_input: camel_case(name),
    lambda name, is_input: f"{'i' if is_input else 'o'}_{name}",
    lambda name, is_input: f"{name}_{'i' if is_input else 'o'}",
)


@dataclass(frozen=True)
class Names:
    module: str
    part: str
    parameter: str
    signals: dict[Signal, str]
    states: tuple[str, ...]
    radix: str
    """`d`, `h` or `b`, for literals."""
    setting: str | None
    """The application that the names come from."""


def choose_names(design: Design, rng: SeededRandom) -> Names:
    words = vocabulary()
    story = rng.pick(*words["stories"]) if rng.chance(10) else None
    module = one_of(story["module"], rng) if story else module_name(rng)
    part, parameter = unused(partial(module_name, rng), [module], rng), one_of(words["parameters"], rng)
    size = next((len(block.states) for block in design.blocks if isinstance(block, Machine)), 0)
    states = tuple(rng.pick(*words["states"]).split()[:size])
    convention = rng.pick(*_CONVENTIONS) if rng.chance(22) else None
    arbitrary_share = rng.pick(0, 0, 0, 15, 15, 80)
    is_series = sum(signal.role in _OPERANDS for signal in design.inputs) > 1 and rng.chance(75)
    series = iter(rng.pick(*words["series"]).split() * is_series)

    def make(signal: Signal) -> str:
        is_input = signal in design.ports and signal not in design.outputs
        if story and signal.role not in _TIMING and (signal.role in _OPERANDS or not is_input):
            name = one_of(story["flags" if signal.width == 1 else "words"], rng)
        elif signal.role not in _TIMING and rng.chance(arbitrary_share):
            name = arbitrary_name(rng)
        else:
            name = (signal.role in _OPERANDS and next(series, "")) or _usual_name(signal, is_input, rng)
        return convention(name, is_input) if convention and signal in design.ports else name

    signals: dict[Signal, str] = {}
    taken = [module, part, *[parameter] * bool(design.parameter), *states, *_IN_REFERENCES]
    for signal in (*design.ports, *design.internals):
        signals[signal] = unused(partial(make, signal), [*taken, *signals.values()], rng)
    if design.part:
        inside = rng.pick("a b y", "x y z", "in1 in2 out", "p q r", "lhs rhs res").split()
        for port, name in zip(design.part.ports, inside, strict=True):
            signals[port] = unused(partial(str, name), [*taken, *signals.values()], rng)
    return Names(module, part, parameter, signals, states, rng.pick(*"dddhhb"), story and story["setting"])


def _usual_name(signal: Signal, is_input: bool, rng: SeededRandom) -> str:
    roles = vocabulary()["roles"]
    is_specific = signal.role in roles and (is_input or signal.role in _OPERANDS or rng.chance(60))
    return one_of(roles[signal.role if is_specific else "result"], rng)
