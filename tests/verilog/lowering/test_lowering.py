"""Valid SystemVerilog gets its true verdict, whether it is rewritten for Icarus or goes to Verilator."""

import tomllib
from pathlib import Path

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.verilog.lowering import lower

CONSTRUCTS = tomllib.loads(Path(__file__).with_name("constructs.toml").read_text())
HEAD = "module m(input logic [7:0] a, b, output logic [15:0] y);\n"
ONES = """function integer ones(input [7:0] v);
  integer i; begin ones = 0; for (i = 0; i < 8; i = i + 1) ones = ones + v[i]; end
endfunction"""


def design(construct):
    return f"{construct.get('before', '')}\n{HEAD}{construct['sv']}\nendmodule\n"


def problem(reference):
    return problem_from({"id": "p", "prompt": "", "reference": reference})


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * ("verilator" in CONSTRUCTS[name])) for name in CONSTRUCTS]
)
def test_a_construct_means_what_plain_verilog_does(grader, name):
    construct = CONSTRUCTS[name]
    verdict = grader.grade(problem(f"{HEAD}{ONES} assign y = {construct['plain']}; endmodule"), design(construct))
    assert verdict.passed, verdict.feedback
    assert verdict.simulator == ("verilator" if "verilator" in construct else "icarus")


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_every_line_keeps_its_number(name):
    text = design(CONSTRUCTS[name]).replace(", ", ",\n").replace("endmodule\n", "\nendmodule\n")
    lowered = lower({"first.sv": "\n", "design.sv": text, "last.sv": "module last; endmodule\n"})
    assert lowered["design.sv"].count("\n") == text.count("\n")
    assert lowered["design.sv"].endswith("\nendmodule\n")
    assert lowered["last.sv"] == "module last; endmodule\n"


def test_an_enum_keeps_its_unknown_value(grader):
    held = "typedef enum logic {P, Q} t; t s, u; assign u = a[0] ? s : P; assign y = u;"
    verdict = grader.grade(problem(f"{HEAD} assign y = 0; endmodule"), design({"sv": held}))
    assert (verdict.status, verdict.simulator, verdict.mismatch.pattern) == ("mismatch", "icarus", "unknown_value")


def test_an_enum_still_refuses_a_number_and_the_error_names_its_file_and_line(grader):
    wrong = "typedef enum {P, Q} t; t s, u;\nassign s = a[0] ? P : Q;\nassign u = 1; assign y = 0;"
    verdict = grader.grade(problem(f"{HEAD} assign y = 0; endmodule"), design({"sv": wrong}))
    assert verdict.status == "compile_error"
    assert verdict.feedback.startswith("Compile error, design.sv, line 5: no implicit conversion")


def test_a_reference_a_context_file_and_a_testbench_are_rewritten_too(grader):
    testbench = """module tb; reg [7:0] a = 5, b = 1; wire [15:0] y; m m(.*);
      initial #1 if (y inside {1} && $countones({a[2], b}) == 2) $display("PASS"); else $display("FAIL"); endmodule"""
    package = CONSTRUCTS["enum_in_package"]["before"]
    reference = design({"sv": "k::t s; assign s = a[0] ? k::P : k::Q; assign y = s;"})
    row = {"id": "p", "prompt": "", "reference": reference, "testbench": testbench, "context": {"k.sv": package}}
    verdict = grader.grade(problem_from(row), reference)
    assert (verdict.status, verdict.simulator) == ("passed", "icarus")


def test_an_error_in_a_context_file_names_that_file(grader):
    helper = "module helper(output y);\n  assign y = missing;\nendmodule"
    row = {"id": "p", "prompt": "", "top": "m", "context": {"rtl/helper.sv": helper}}
    assert "rtl/helper.sv, line 2" in grader.grade(problem_from(row), f"{HEAD} helper h(y[0]); endmodule").feedback


@pytest.mark.parametrize(
    "body", ["always @* y = a; assign y = 1;", "assign y = a; assign y = b;", "logic s; logic s; assign y = s;"]
)
def test_what_the_standard_forbids_does_not_go_to_verilator(grader, body):
    verdict = grader.grade(problem(f"{HEAD} assign y = 0; endmodule"), design({"sv": body}))
    assert (verdict.status, verdict.stage, verdict.simulator) == ("compile_error", "syntax", "icarus")
