"""The official protocol gives each benchmark's own verdict, faults included, and still confines the answer."""

import json

import pytest

from rtlgym.errors import InputError
from rtlgym.formats.problems import read_problems
from rtlgym.grading.settings import GraderSettings
from rtlgym.problem import OfficialTest, Problem

HEADER = "module {}(input a, output y);\n"
RIGHT, WRONG = "assign y = ~a;\n", "assign y = a;\n"
TEST = """`timescale 1 ps/1 ps
module stimulus_gen(output reg a = 0);
  initial begin repeat (20) #5 a = ~a; #2 $finish; end
endmodule
module tb();
  wire a, y_ref, y_dut; int errors, samples;
  initial begin $dumpfile("wave.vcd"); $dumpvars(1, later); end
  wire later;
  stimulus_gen stim1 (.a);
  {model} good1 (.a, .y(y_ref));
  {top} top_module1 (.a, .y(y_dut));
  always @(a) #1 begin samples++; errors += y_ref !== y_dut; end
  final $display("Mismatches: %0d in %0d samples", errors, samples);
endmodule
"""


@pytest.fixture
def official(grader):
    return grader.with_settings(GraderSettings(protocol="official"))


@pytest.fixture
def v2(tmp_path):
    (tmp_path / "Prob001_not_prompt.txt").write_text("Invert a.")
    (tmp_path / "Prob001_not_ref.sv").write_text(f"{HEADER.format('RefModule')}{RIGHT}endmodule")
    (tmp_path / "Prob001_not_test.sv").write_text(TEST.format(model="RefModule", top="TopModule"))
    return read_problems(tmp_path)[0]


def answer(body, top="TopModule"):
    return f"```verilog\n{HEADER.format(top)}{body}endmodule\n```"


@pytest.mark.parametrize(
    ("body", "status", "passes_ours"),
    [
        (RIGHT, "passed", True),
        (WRONG, "mismatch", False),
        ("assign y = b;", "compile_error", False),
        ("RefModule copy(a, y);", "passed", False),
        (f"{WRONG}initial $finish;", "passed", False),
        (f'{RIGHT}initial $display("no error");', "mismatch", True),
    ],
)
def test_v2_has_its_own_rule_and_none_of_ours(grader, official, v2, body, status, passes_ours):
    assert v2.official.repairs == ("no-waveform-dump",)
    assert official.grade(v2, answer(body)).status == status
    assert grader.grade(v2, answer(body)).passed == passes_ours


def test_a_usage_example_is_no_part_of_the_answer(official, v2):
    assert official.grade(v2, f"{answer(RIGHT)}\nUse it so:\n```verilog\nTopModule u(.a(x), .y(z));\n```").passed
    assert official.grade(v2, "I cannot.").status == "no_code"


def test_the_answer_is_still_confined(official, v2, tmp_path):
    assert official.grade(v2, answer(f'{RIGHT}integer f; initial f = $fopen("{tmp_path}/left", "w");')).judged
    assert not (tmp_path / "left").exists()
    flood = f'{RIGHT}initial forever $display("{"x" * 1000}");'
    assert official.grade(v2, answer(flood)).status == "resource_limit"


def test_v1_takes_a_body_and_fails_an_answer_on_a_warning(official, tmp_path):
    test = (
        f"{TEST.format(model='reference_module', top='top_module')}{HEADER.format('reference_module')}{RIGHT}endmodule"
    )
    row = {"task_id": "not", "prompt": HEADER.format("top_module"), "canonical_solution": f"{RIGHT}endmodule"}
    (tmp_path / "VerilogEval_Human.jsonl").write_text(json.dumps(row | {"test": test}))
    (tmp_path / "VerilogDescription_Human.jsonl").write_text('{"task_id": "not", "detail_description": ""}')
    [problem] = read_problems(tmp_path / "VerilogEval_Human.jsonl")
    assert official.grade(problem, f"{RIGHT}endmodule").passed
    assert official.grade(problem, answer(RIGHT, "top_module")).passed
    assert "implicit" in official.grade(problem, "assign b = ~a; assign y = b; endmodule").feedback


def test_rtllm_looks_for_its_word_and_gives_the_answer_nanoseconds(official):
    test = '`timescale 1ns/1ns\nmodule tb; wire y; top u(0, y); initial #5 if (y) $display("Passed"); endmodule'
    problem = Problem("not", "", top="top", official=OfficialTest("rtllm", {"testbench.v": test}))
    assert official.grade(problem, answer("assign #1 y = ~a;", "top")).passed
    assert official.grade(problem, answer(WRONG, "top")).status == "mismatch"


def test_a_problem_of_no_benchmark_is_refused(official):
    problem = Problem("mine", "Invert a.")
    with pytest.raises(InputError, match="mine has no official test"):
        official.prepare([problem])
    assert official.grade(problem, answer(RIGHT)).status == "unsupported"
