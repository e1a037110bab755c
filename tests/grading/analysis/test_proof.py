"""`--strict`"""

from dataclasses import replace

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.grading.settings import GraderSettings
from rtlgym.problems.sources import load_answers, load_problems

MIXER = "module m(input [31:0] a, b, output [31:0] y); assign y = {}; endmodule".format
COUNTER = """module m(input clk, rst_n, input [23:0] d, output reg [7:0] q);
  always @(posedge clk or negedge rst_n) if (!rst_n) q <= 0; else {}
endmodule""".format
RARE = "24'hBADA55"


@pytest.fixture(scope="module")
def strict(grader):
    return grader.with_settings(GraderSettings(strict=True))


def problem(reference, **more):
    return problem_from({"id": "p", "prompt": "", "reference": reference, **more})


@pytest.mark.parametrize(
    ("reference", "design"),
    [
        (MIXER("a ^ b"), MIXER("(a | b) - (a & b)")),
        (MIXER("a == 32'h1234ABCD ? 'x : a"), MIXER("a")),
        (COUNTER("q <= q + d[0];"), COUNTER("if (d[0]) q <= -(~q);")),
        (
            "module m(input clk, d, output reg q); always @(negedge clk) q <= d; endmodule",
            "module m(input clk, d, output reg q); reg l;"
            "always @* if (clk) l = d; always @* if (!clk) q = l; endmodule",
        ),
    ],
)
def test_another_way_to_the_same_function_is_proved(strict, reference, design):
    verdict = strict.grade(problem(reference), design)
    assert (verdict.status, verdict.proof.result) == ("passed", "proved")


@pytest.mark.parametrize(
    ("reference", "design"),
    [
        (MIXER("a + b"), MIXER(f"a == {RARE} ? 0 : a + b")),
        (MIXER("a + b"), MIXER(f"a == {RARE} ? 'x : a + b")),
        (MIXER("a + b"), MIXER(f"a == {RARE} ? 32'bz : a + b")),
        (COUNTER("q <= q + 1;"), COUNTER(f"q <= q == 20 && d == {RARE} ? q : q + 1;")),
    ],
)
def test_a_rare_bug_passes_the_test_and_fails_with_its_input_shown(grader, strict, reference, design):
    assert grader.grade(problem(reference), design).passed
    verdict = strict.grade(problem(reference), design)
    assert (verdict.status, verdict.proof.result) == ("mismatch", "counterexample")
    assert "bada55" in verdict.feedback
    assert verdict.mismatch.expected != verdict.mismatch.actual
    assert verdict.checks_passed == verdict.checks_total - 1


def test_only_inputs_that_the_problem_allows_count(strict):
    design = MIXER(f"a == {RARE} ? 0 : a + b")
    assert strict.grade(problem(MIXER("a + b"), input_limits=["a[31] || a < 256"]), design).proof.result == "proved"
    for limits in (["a <"], ["a > 5", "a < 3"]):
        broken = strict.grade(problem(MIXER("a + b"), input_limits=limits), design)
        assert (broken.status, broken.proof.result) == ("passed", "unknown")


def test_a_difference_that_the_simulator_does_not_show_fails_nobody(strict):
    """To Yosys, a condition that is x makes the result x. A simulator takes the `else`."""
    design = "module m(input a, output reg y); wire u; always @* if (u) y = !a; else y = a; endmodule"
    verdict = strict.grade(problem("module m(input a, output y); assign y = a; endmodule"), design)
    assert (verdict.status, verdict.proof.result) == ("passed", "unknown")


@pytest.mark.slow
def test_a_bug_too_deep_to_find_is_reported_as_bounded(strict):
    timer = """module m(input clk, rst, output done); reg [47:0] n;
      always @(posedge clk) n <= rst ? 1 : {{n[46:0], n[47] ^ n[46] ^ n[20] ^ n[19]}}; assign done = {};
    endmodule""".format
    proof = strict.grade(problem(timer("n[0]")), timer("n[0] ^ (n == 48'h123456789ABC)")).proof
    assert proof.result == "bounded"
    assert proof.cycles >= 6


TESTBENCH = """module tb; reg clk = 0, go = 1; wire [7:0] q; m m(clk, go, 8'd3, q); always #5 clk = !clk;
  initial begin repeat (4) @(negedge clk); if (q === 4) $display("PASS"); else $display("FAIL"); $finish; end
endmodule"""
PIPE = (
    "module m(input clk, go, input [7:0] d, output reg [7:0] q); reg [7:0] r; always @(posedge clk) {} endmodule".format
)


def test_a_latency_that_the_testbench_accepts_is_no_fault(strict):
    task = problem(PIPE("q <= d + 1;"), testbench=TESTBENCH)
    slower = strict.grade(task, PIPE("begin r <= d + 1; q <= r; end"))
    assert (slower.status, slower.proof.result) == ("passed", "unknown")
    assert strict.grade(task, PIPE("q <= d + 1 + (d == 200);")).proof.result == "counterexample"
    assert strict.grade(replace(task, reference={}), PIPE("q <= 4;")).proof.result == "unknown"


def test_a_starting_value_that_the_test_leaves_open_stays_open(strict):
    flop = (
        "module m(input clk, input [31:0] d, output reg q {}); always @(posedge clk) if (d != 77) q <= d[0]; endmodule"
    )
    testbench = TESTBENCH.replace("clk, go, 8'd3, q", "clk, 32'd3, q[0]").replace("q === 4", "q[0]")
    assert strict.grade(problem(flop.format("= 0"), testbench=testbench), flop.format("")).proof.result == "proved"


def test_the_benchmark_answer_that_is_wrong_on_one_input_fails(grader, strict, data):
    [answer] = load_answers(
        str(data / "verilog-eval/dataset_spec-to-rtl"), data / "answers/verilog-eval-rare-bug.jsonl"
    )
    assert grader.grade(*answer).passed
    assert "data=64'h0123456789abcdef" in strict.grade(*answer).feedback


def test_a_benchmark_problem_with_one_hot_states_is_checked_on_those_alone(strict, data):
    [task] = load_problems(data / "verilog-eval/dataset_spec-to-rtl", ids=["Prob079*"])
    design = task.reference["design.sv"].replace("(state[D])", "(state == 8)")
    assert strict.grade(task, design).proof.result == "proved"
    assert strict.grade(replace(task, input_limits=()), design).status == "mismatch"
