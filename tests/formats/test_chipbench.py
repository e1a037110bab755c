"""Benchmarks in VerilogEval's layout with other habits: macros in the testbench, and modules in the prompt."""

import pytest

from rtlgym.formats.problems import read_problems
from rtlgym.grading.settings import GraderSettings
from rtlgym.problem import DESIGN

INVERTER = "module inverter(input [3:0] a, output [3:0] y); assign y = ~a; endmodule"
TOP = "module {}(input [3:0] a, output [3:0] y); {} endmodule\n"
USES_INVERTER = "inverter u(a, y);"
TEST = """`timescale 1 ps/1 ps
`define WIDTH 4 // bits
`define BUS `WIDTH-1:0
`define UNUSED 1
module stimulus_gen (input clk, output logic [`BUS] a);
  initial begin repeat (40) @(posedge clk) a <= $random; #1 $finish; end
endmodule
module tb();
  reg clk = 0; logic [`BUS] a, y_ref, y_dut; int errors;
  initial forever #5 clk = ~clk;
  initial begin
    // A comment before the call.
    $dumpvars(1, later);
  end
  wire later;
  stimulus_gen stim1 (.*);
  RefModule good1 (.a, .y(y_ref));
  TopModule top_module1 (.a, .y(y_dut));
  always @(negedge clk) errors += y_ref !== y_dut;
  final $display("Mismatches: %0d in 40 samples", errors);
endmodule
"""


def write(folder, reference, prompt="Invert a in TopModule, as y."):
    folder.mkdir(parents=True, exist_ok=True)
    for end, text in {"prompt.txt": prompt, "ref.sv": reference, "test.sv": TEST}.items():
        (folder / f"Prob001_flip_{end}").write_text(text)
    return read_problems(folder)[0]


def test_a_reference_gets_the_macros_that_it_takes_from_the_testbench(tmp_path, grader):
    reference = TOP.format("RefModule", "wire [`BUS] b = ~a; assign y = b;")
    problem = write(tmp_path, reference)
    assert problem.defines == ("WIDTH=4", "BUS=`WIDTH-1:0")
    assert grader.grade(problem, reference.replace("RefModule", "TopModule")).passed
    assert grader.with_settings(GraderSettings(protocol="official")).grade(problem, problem.reference[DESIGN]).passed


@pytest.mark.parametrize("own_copy", ["", INVERTER], ids=["prompt-only", "in-the-reference-too"])
def test_an_answer_may_repeat_a_supplied_module_or_leave_it_out(tmp_path, grader, own_copy):
    prompt = f"Write TopModule. It's to use this module:\n```\n{INVERTER}\n```"
    problem = write(tmp_path, TOP.format("RefModule", USES_INVERTER) + own_copy, prompt)
    answer = TOP.format("TopModule", USES_INVERTER)
    assert grader.grade(problem, answer).passed
    assert grader.grade(problem, answer + INVERTER).passed
    assert grader.grade(problem, TOP.format("TopModule", "assign y = a;")).status == "mismatch"
    assert grader.with_settings(GraderSettings(protocol="official")).grade(problem, problem.reference[DESIGN]).passed


def test_a_module_with_the_bug_to_find_is_not_supplied(tmp_path, grader):
    faulty = TOP.format("TopModule", USES_INVERTER) + INVERTER.replace("~", "")
    problem = write(tmp_path, TOP.format("RefModule", USES_INVERTER) + INVERTER, f"Fix this:\n{faulty}")
    assert grader.grade(problem, faulty).status == "mismatch"
    assert grader.grade(problem, faulty.replace("y = a", "y = ~a")).passed


def test_debugging_sets_get_ids_of_their_own(tmp_path):
    for folder in ("Verilog Gen/dataset_cpu_ip", "Verilog Debugging/dataset_debug_one_shot_timing"):
        write(tmp_path / folder, TOP.format("RefModule", "assign y = ~a;"))
    assert [(problem.id, problem.category) for problem in read_problems(tmp_path)] == [
        ("Prob001_flip-debug_one_shot_timing", "debug_one_shot_timing"),
        ("Prob001_flip", "cpu_ip"),
    ]


@pytest.mark.slow
def test_the_generation_references_pass(data, grader):
    problems = read_problems(data / "chipbench" / "Verilog Gen")
    verdicts = grader.grade_many((problem, problem.reference[DESIGN]) for problem in problems)
    failed = {
        problem.id: verdict.status for problem, verdict in zip(problems, verdicts, strict=True) if not verdict.passed
    }
    assert (len(problems), failed) == (45, {"Prob006_cpu_top": "unsupported"})
