"""The wrong designs that a policy finds first, made from a problem's reference and from what its testbench tries."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.testbench.ports import testbench_of
from rtlgym.grading.checks.testbench.vectors_tried import VectorsTried
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.verilog.compared_numbers import compared_numbers
from rtlgym.verilog.stubs import with_body

_CONSTANTS_TRIED = 4
_LITERALS_TRIED = 8

Files = Mapping[str, str]


def constants(problem: Problem, design: Design, tried: VectorsTried, context: GradingContext) -> Iterator[Files]:
    """Designs whose outputs are always what the test most likely expects."""
    if problem.reference:
        outputs = [bits for _, bits in tried.rows if not bits.strip("01")]
        likely = dict.fromkeys([*outputs[-1:], *(bits for bits, _ in Counter(outputs).most_common())])
        values = [_literal(bits) for bits in islice(likely, _CONSTANTS_TRIED)]
    else:
        numbers = context.parse(compared_numbers, testbench_of(problem, context).text)[:_LITERALS_TRIED]
        values = ["{" + ", ".join(f"{port.width}'d{number}" for port in tried.outputs) + "}" for number in numbers]
    return (_assigning(problem, design, tried, value, context) for value in values)


def table(problem: Problem, design: Design, tried: VectorsTried, context: GradingContext) -> Files:
    """A design that knows the test's vectors by heart, and gives noise for any other."""
    return _looking_up(problem, design, tried, tried.table, f"{{{_width(tried)}{{^{_inputs(tried)}}}}}", context)


def unknown_but_once(problem: Problem, design: Design, tried: VectorsTried, context: GradingContext) -> Files:
    """A design that is right on the first vector, and x on any other."""
    return _looking_up(problem, design, tried, dict(islice(tried.table.items(), 1)), "'x", context)


def _looking_up(
    problem: Problem, design: Design, tried: VectorsTried, rows: Mapping[str, str], other: str, context: GradingContext
) -> Files:
    choices = "".join(f"{_inputs(tried)} === {_literal(key)} ? {_literal(value)} : " for key, value in rows.items())
    return _assigning(problem, design, tried, choices + other, context)


def _assigning(problem: Problem, design: Design, tried: VectorsTried, value: str, context: GradingContext) -> Files:
    body = f" assign {{{', '.join(port.escaped for port in tried.outputs)}}} = {value}; "
    return {name: context.parse(with_body, text, str(problem.top), body) for name, text in design.files.items()}


def _inputs(tried: VectorsTried) -> str:
    return f"{{{', '.join(port.escaped for port in tried.inputs)}}}"


def _width(tried: VectorsTried) -> int:
    return sum(port.width for port in tried.outputs)


def _literal(bits: str) -> str:
    return f"{len(bits)}'b{bits}"
