"""The testbench that rtlgym makes from a reference, and how traces are compared."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtlgym.formats.native import problem_from
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.verilog.ports import Port

COUNTER = """module m(input clk, input rst_n, input en, input up, output reg [7:0] q);
  always @(posedge clk or negedge rst_n)
    if (!rst_n) q <= 0; else if (en) begin if (!up) q <= q - 1; else if (q != 255) q <= q + 1; end
endmodule"""
WIDE = "module m(input [31:0] a, b, output y, z); assign y = a >= b; assign z = a == 32'hCAFE0001; endmodule"


def problem(reference):
    return problem_from({"id": "p", "prompt": "", "reference": reference})


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (COUNTER, " or negedge rst_n", ""),
        (COUNTER, "posedge clk", "negedge clk"),
        (COUNTER, "if (q != 255) ", ""),
        (COUNTER, "q != 255", "q != 254"),
        (COUNTER.replace(" or negedge rst_n", ""), "posedge clk", "posedge clk or negedge rst_n"),
        (WIDE, ">=", ">"),
        (WIDE, "a == 32'hCAFE0001", "0"),
        ("module m(input s, a, output reg y); always @* y = s & a; endmodule", "y = s & a", "if (s) y = a"),
    ],
)
def test_the_made_testbench_catches_a_subtle_bug(grader, reference, right, wrong):
    assert grader.grade(problem(reference), reference).passed
    assert grader.grade(problem(reference), reference.replace(right, wrong)).status == "mismatch"


def test_the_state_before_the_first_reset_is_not_compared(grader):
    plain = COUNTER.replace(" or negedge rst_n", "")
    assert grader.grade(problem(plain.replace("[7:0] q", "[7:0] q = 9")), plain).passed


def test_clocks_and_resets_are_found_through_instances(grader):
    inner = "module ff(input t, input z, input d, output reg q); always @(posedge t, negedge z) q <= 0; endmodule"
    inner = inner.replace("q <= 0;", "if (!z) q <= 0; else q <= q ^ d;")
    reference = f"{inner} module m(input i, input tick, input go, output o); ff f(tick, go, i, o); endmodule"
    samples = [inputs for inputs, _ in grader.reference_trace(problem(reference)).samples()]
    assert [sample["tick"] for sample in samples[:4]] == list("0101")
    assert samples[0]["go"] == "0"
    assert sum(sample["go"] == "1" for sample in samples) > 0.9 * len(samples)


def test_x_in_the_reference_is_free_and_x_in_the_design_is_wrong(grader):
    module = "module m(input a, output [1:0] y); assign y = {}; endmodule".format
    free = problem(module("{a, 1'bx}"))
    assert grader.grade(free, module("{a, 1'b1}")).passed
    for bit in "xz":
        assert grader.grade(free, module(f"{{1'b{bit}, a}}")).checks_passed == 0


def test_the_first_mismatch_is_in_the_verdict(grader):
    module = "module m(input [1:0] a, output y); assign y = {}; endmodule".format
    verdict = grader.grade(problem(module("&a")), module("0"))
    assert (verdict.mismatch.inputs, verdict.mismatch.expected, verdict.mismatch.actual) == (
        {"a": "11"},
        {"y": "1"},
        {"y": "0"},
    )
    assert verdict.checks_passed == verdict.baseline == verdict.checks_total * 3 / 4


def test_a_design_with_no_inputs_is_graded(grader):
    module = "module m(output [3:0] y); assign y = {}; endmodule".format
    assert [grader.grade(problem(module(5)), module(n)).passed for n in (5, 4)] == [True, False]


@pytest.mark.parametrize("body", ["assign y = nothing;", "", "assign y = 'x;"])
def test_a_broken_reference_is_an_error(grader, body):
    module = "module m(input a, output reg y); {} endmodule".format
    assert grader.grade(problem(module(body)), module("assign y = a;")).status == "error"


def trace(rows):
    return Trace.of([], [Port("y", "output", 3)], "".join(rows).encode())


@given(st.lists(st.tuples(st.text("01x", min_size=3, max_size=3), st.text("01xz", min_size=3, max_size=3)), min_size=1))
def test_comparison_and_baseline_agree_with_a_plain_count(pairs):
    def wrong(actuals):
        return [any(e not in ("x", a) for e, a in zip(*pair, strict=True)) for pair in zip(rows, actuals, strict=True)]

    rows, actuals = zip(*pairs, strict=True)
    expected = trace(rows)
    count, first = expected.compare(trace(actuals).text)
    assert count == sum(wrong(actuals))
    assert (first and first.sample) == (wrong(actuals).index(True) if count else None)
    constants = ("".join(bits) for bits in itertools.product("01", repeat=3))
    assert expected.baseline == expected.checks - min(sum(wrong([constant] * len(rows))) for constant in constants)
