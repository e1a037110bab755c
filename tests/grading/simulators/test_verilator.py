"""`--simulator verilator` and `--coverage`"""

from dataclasses import replace

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.grading.settings import GraderSettings
from rtlgym.problems.sources import load_problems

pytestmark = pytest.mark.slow

COUNTER = """module m(input clk, rst_n, input [1:0] mode, output reg [7:0] q);
  always @(posedge clk or negedge rst_n)
    if (!rst_n) q <= 1;
    else if (mode == 3)
      q <= 0;
    else q <= {};
endmodule""".format
PROBLEM = problem_from(
    {"id": "p", "prompt": "", "reference": COUNTER("{q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7]}")}
)
TESTBENCH = """module tb; reg clk = 0, rst_n = 0; wire [7:0] q; m m(clk, rst_n, 2'd0, q); always #5 clk = !clk;
  assert property (@(posedge clk) rst_n |-> q < 100);
  initial begin #12 rst_n = 1; #30 if (q == 4) $display("PASS"); else $display("FAIL: q is %0d", q); $finish; end
endmodule"""


@pytest.fixture(scope="module")
def verilator(grader):
    return grader.with_settings(GraderSettings(simulator="verilator"))


def test_a_wrong_design_gets_the_same_verdict_from_both(grader, verilator):
    by_icarus = grader.grade(PROBLEM, COUNTER("q"))
    assert verilator.grade(PROBLEM, COUNTER("q")) == replace(by_icarus, simulator="verilator")


def test_a_compile_error_names_its_line(verilator):
    verdict = verilator.grade(PROBLEM, COUNTER("nothing"))
    assert (verdict.status, verdict.stage) == ("compile_error", "syntax")
    assert "line 6" in verdict.feedback


def test_a_testbench_judges_and_its_concurrent_assertion_is_in_the_feedback(verilator):
    problem = problem_from({"id": "p", "prompt": "", "testbench": TESTBENCH})
    assert verilator.grade(problem, COUNTER("q + 1")).passed
    verdict = verilator.grade(problem, COUNTER("q == 1 ? 200 : q == 200 ? 3 : 4"))
    assert verdict.status == "mismatch"
    assert "assert" in verdict.feedback.lower()


def test_a_benchmarks_own_stimulus_and_dont_cares_are_kept(verilator, data):
    [problem] = load_problems(data / "verilog-eval/dataset_spec-to-rtl", ids=["Prob125*"])
    assert verilator.grade(problem, problem.reference["design.sv"].replace("1'bx", "1'b1")).passed


def test_coverage_names_the_line_that_the_test_never_runs(grader):
    testbench = "\n".join(line for line in TESTBENCH.splitlines() if "property" not in line)
    problem = problem_from({"id": "p", "prompt": "", "testbench": testbench})
    verdict = grader.with_settings(GraderSettings(coverage=True)).grade(problem, COUNTER("q + 1"))
    assert verdict.passed
    assert verdict.coverage.missed_lines == (4,)
    assert 0 < verdict.coverage.toggle < verdict.coverage.line < 1
