"""What a mismatch says of its cause, on faults whose cause is known."""

import json
import re
from collections import Counter
from dataclasses import asdict, replace

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.problem import DESIGN
from rtlgym.problems.generate import generate
from rtlgym.verdict import Pattern

FAMILIES = ("accumulator", "updown_counter", "counter", "fifo", "crc", "register", "shift_register", "state_machine")


def wrapped(problem, ports, stage):
    """The reference inside another module, with `stage` between its outputs and the real ones."""
    inner = problem.reference[DESIGN].replace(f"module {problem.top}", "module inner")
    outputs = [port for port in ports if port.direction == "output"]
    header = ", ".join(f"{port.direction} logic [{port.width - 1}:0] {port.name}" for port in ports)
    wires = "".join(f"wire [{port.width - 1}:0] own_{port.name};" for port in outputs)
    links = ", ".join(f".{port.name}({'own_' * (port in outputs)}{port.name})" for port in ports)
    stages = "".join(stage.format(port.name) for port in outputs)
    return f"{inner}\nmodule {problem.top}({header}); {wires} inner inner({links}); {stages} endmodule"


def faults(problem, grader):
    """Each cause, with a problem and a design that has that fault."""
    text, trace = problem.reference[DESIGN], grader.reference_trace(problem)
    ports, clock, (reset,) = trace.inputs + trace.outputs, trace.roles.clocks[0], trace.roles.resets
    delayed = wrapped(problem, ports, f"always @(posedge {clock}) {{0}} <= own_{{0}};")
    edge = f" or {'posedge' if trace.roles.resets[reset] else 'negedge'} {reset}"
    yield Pattern.LATE, problem, delayed
    yield Pattern.EARLY, replace(problem, reference={DESIGN: delayed}), text
    yield Pattern.UNKNOWN_VALUE, problem, wrapped(problem, ports, "assign {0} = own_{0}[0] ? own_{0} : 'x;")
    yield (
        Pattern.RESET,
        problem,
        text.replace(edge, "") if edge in text else text.replace(f"posedge {clock}", f"posedge {clock}{edge}"),
    )
    yield Pattern.RESET, problem, re.sub(rf"({reset}\)\s*(?:begin\s*)?\w+ <= )(\w[\w']*)", r"\1\2 ^ 2", text)
    yield Pattern.RESET, problem, re.sub(rf"if \((!?{reset})\)", r"if (!(\1))", text.replace(edge, ""))
    yield Pattern.LOGIC, problem, wrapped(problem, ports, "assign {0} = ~own_{0};")
    before, found, after = text.partition("else")
    yield Pattern.LOGIC, problem, before + found + re.sub(r"<= ([^;]+);", r"<= (\1) ^ 1'b1;", after, count=1)
    yield Pattern.LOGIC, problem, before + found + re.sub(r"if \((\w+)\)", r"if (!\1)", after, count=1)


def test_the_cause_of_an_injected_fault_is_named_nine_times_in_ten(grader):
    named = Counter()
    for problem in generate(len(FAMILIES), 0, families=FAMILIES):
        for cause, asked, design in faults(problem, grader):
            if mismatch := grader.grade(asked, design).mismatch:
                named[cause, mismatch.pattern] += 1
    assert named.total() > 55
    assert sum(named[cause, cause] for cause in Pattern) >= 0.9 * named.total(), named
    assert all(named[cause, cause] >= 6 for cause in Pattern), named


COUNTER = """module m(input clk, rst_n, input [{0}:0] d, output reg [{0}:0] q);
  always @(posedge clk) if (!rst_n) q <= 0; else q <= q + d;
endmodule""".format


@pytest.mark.parametrize(("width", "samples", "size"), [(8, 16, 1500), (512, 2, 6000)])
def test_a_mismatch_holds_a_window_that_shrinks_for_wide_ports(grader, width, samples, size):
    reference = COUNTER(width - 1)
    problem = problem_from({"id": "p", "prompt": "", "reference": reference})
    mismatch = grader.grade(problem, reference.replace("q + d", "q[0] ? d : q + d")).mismatch
    assert mismatch.start == max(0, mismatch.sample - samples // 2)
    for side, ports in mismatch.window.items():
        assert {name: bits[mismatch.sample - mismatch.start] for name, bits in ports.items()} == getattr(mismatch, side)
        assert {mismatch.start + len(bits) for bits in ports.values()} == {mismatch.sample + samples // 2}
    assert (mismatch.clocks, mismatch.resets) == (("clk",), (("rst_n", "0"),))
    assert len(json.dumps(asdict(mismatch))) < size
