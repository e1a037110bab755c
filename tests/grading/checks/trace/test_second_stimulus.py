from dataclasses import replace

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.problem import TESTBENCH

STIMULUS = """module tb; reg [3:0] a; wire [1:0] y; rtlgym_probe p(.a, .y);
  initial begin a = 1; #5 a = 2; #5 a = 4; #5 $finish; end
endmodule"""
ENCODER = "module m(input [3:0] a, output [1:0] y); assign y = {}; endmodule".format
PROBLEM = replace(
    problem_from({"id": "p", "prompt": "", "reference": ENCODER("{a[3] | a[2], a[3] | a[1]}")}),
    hidden={TESTBENCH: STIMULUS},
)
ONE_HOT = replace(PROBLEM, input_limits=("$onehot(a)",))


@pytest.mark.parametrize("problem", [PROBLEM, ONE_HOT])
def test_a_design_that_fits_only_the_problems_stimulus_fails(grader, problem):
    verdict = grader.grade(problem, ENCODER("a >> 1"))
    assert (verdict.status, verdict.feedback[:23]) == ("mismatch", "Under a second stimulus")
    assert 3 < verdict.checks_passed < verdict.checks_total


def test_the_second_stimulus_keeps_to_the_limits_on_the_inputs(grader):
    by_priority = ENCODER("a[3] ? 3 : a[2] ? 2 : a[1]")
    assert [grader.grade(problem, by_priority).passed for problem in (PROBLEM, ONE_HOT)] == [False, True]


def test_a_guard_against_inputs_that_the_problem_never_gives_fails_nobody(grader):
    guarded = PROBLEM.reference["design.sv"].replace("assign", "always @(a) if (a == 15) $fatal; assign")
    assert grader.grade(PROBLEM, guarded).passed


def test_a_made_stimulus_waits_for_an_output_that_needs_a_long_count(grader):
    tick = """module m(input clk, rst, output t); reg [15:0] n;
      always @(posedge clk) n <= rst || n == 14999 ? 0 : n + 1; assign t = {}; endmodule""".format
    problem = problem_from({"id": "p", "prompt": "", "reference": tick("n == 14999")})
    assert grader.grade(problem, tick("0")).status == "mismatch"
