"""A verdict never depends on a design's neighbours."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtlgym.formats.native import problem_from
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.problem import TESTBENCH

HEAD = "module m(input clk, rst, input [3:0] d, output logic [3:0] q);"
SUM = "always @(posedge clk) q <= rst ? 0 : q + d;"
ADDER = "module add(input [3:0] a, b, output [3:0] s); assign s = a {} b; endmodule ".format
BY_HELPER = f"{HEAD} wire [3:0] s; add add(q, d, s); always @(posedge clk) q <= rst ? 0 : s; endmodule"
STIMULUS = """module tb; reg clk = 0, rst = 1; reg [3:0] d = 0; wire [3:0] q; rtlgym_probe p(.*); always #5 clk = !clk;
  initial begin repeat (20) @(negedge clk) {rst, d} = NEXT; #1 $finish; end
endmodule"""


def design(body, before=""):
    return f"{before}{HEAD} {body} endmodule"


def under(step):
    problem = problem_from({"id": "p", "prompt": "", "reference": design(SUM)})
    return replace(problem, hidden={TESTBENCH: STIMULUS.replace("NEXT", step)})


PROBLEM = under("$random & 7")
DESIGNS = {
    "right": design(SUM),
    "laid out anew": design(SUM.replace(" ", "\n")),
    "wrong": design(SUM.replace("+", "-")),
    "fits the first stimulus": design(SUM.replace("+ d", "+ d[2:0]")),
    "unknown": design(""),
    "right helper": ADDER("+") + BY_HELPER,
    "wrong helper of the same name": ADDER("^") + BY_HELPER,
    "borrows a helper": BY_HELPER,
    "borrows a neighbour": design("rtlgym_0_m other(.*);"),
    "borrows a neighbour by an escaped name": design("\\rtlgym_1_m other(.*);"),
    "type outside the module": design(SUM.replace("+ d", "+ word'(d)"), "typedef logic [3:0] word;"),
    "borrows a type": design(SUM.replace("+ d", "+ word'(d)")),
    "package": design(SUM.replace("+ d", "+ d + k::N"), "package k; localparam N = 0; endpackage "),
    "other package of the same name": design(
        SUM.replace("+ d", "+ d + k::N"), "package k; localparam N = 1; endpackage "
    ),
    "enum": design("typedef enum {A, B} t; t s; assign s = rst ? A : B;" + SUM.replace("rst ?", "s == A ?")),
    "does not compile": design("assign q = nothing;"),
    "wrong ports": design(SUM).replace("[3:0] d", "[4:0] d"),
    "prints": design(SUM + 'always @(d) $display("0000");'),
    "ends the run": design(SUM + "always @(d) if (d == 5) $finish;"),
    "forces an input": design(SUM + "initial force d = 0;"),
    "no code": "I cannot.",
}
BOMBS = {
    "hangs": design(SUM + "int n; always @(d) while (d == 5) n++;"),
    "eats memory": design(SUM + "reg [63:0] m [0:(1<<28)-1]; always @(d) m[d] = 0;"),
}


@pytest.fixture(scope="module")
def alone(grader):
    return {name: grader.grade(PROBLEM, text) for name, text in DESIGNS.items()}


@pytest.fixture
def simulations(monkeypatch):
    calls, run = [], ICARUS.run
    monkeypatch.setattr(ICARUS, "run", lambda job, build, limits: calls.append(build) or run(job, build, limits))
    return calls


@settings(max_examples=12)
@given(st.lists(st.sampled_from(sorted(DESIGNS)), min_size=2, max_size=16))
def test_grouped_verdicts_are_the_lone_ones(grader, alone, names):
    assert list(grader.grade_many((PROBLEM, DESIGNS[name]) for name in names)) == [alone[name] for name in names]


def test_nothing_can_be_borrowed_from_a_neighbour(grader, alone):
    lenders = ["right", "right helper", "type outside the module"]
    borrowers = [name for name in DESIGNS if name.startswith("borrows")]
    verdicts = grader.grade_many((PROBLEM, DESIGNS[name]) for name in lenders + borrowers)
    assert [verdict.status for verdict in verdicts] == ["passed"] * 3 + ["compile_error"] * 4


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_bomb_meets_its_own_cap_and_harms_no_neighbour(grader, alone, bomb):
    replies = [DESIGNS["right"], BOMBS[bomb], DESIGNS["wrong"]]
    right, blown, wrong = grader.grade_many((PROBLEM, reply) for reply in replies)
    assert (right, blown.status, wrong) == (alone["right"], "resource_limit", alone["wrong"])


def test_a_group_takes_one_simulation_for_each_stimulus(grader, alone, simulations):
    names = ["right", "laid out anew", "wrong", "unknown", "right helper", "fits the first stimulus", "enum"]
    list(grader.grade_many((PROBLEM, DESIGNS[name]) for name in names))
    assert [len(build.sources) - 1 for build in simulations] == [6, 4]


def test_a_design_that_does_not_compile_sends_the_others_to_a_run_without_it(grader, alone, simulations):
    list(grader.grade_many((PROBLEM, DESIGNS[name]) for name in ["wrong", "does not compile", "unknown"]))
    assert [len(build.sources) - 1 for build in simulations] == [3, 2, 1]


def test_a_stimulus_that_reads_the_outputs_gives_each_design_its_own_inputs(grader):
    problem, replies = under("q === 0 ? 5'd3 : 5'd1"), [DESIGNS["right"], DESIGNS["wrong"]]
    lone = [grader.grade(problem, reply) for reply in replies]
    assert list(grader.grade_many((problem, reply) for reply in replies)) == lone
