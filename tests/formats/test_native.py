from dataclasses import replace

import pytest

from rtlgym.formats.native import can_hold, write_problems
from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, Problem

REFERENCE = {DESIGN: "module inv(input a, output y); assign y = ~a; endmodule"}
HIDDEN = {TESTBENCH: "module tb; inv dut(); endmodule"}


@pytest.mark.parametrize(
    ("fields", "held"),
    [
        ({}, True),
        ({"check": CheckKind.TESTBENCH, "hidden": HIDDEN}, True),
        ({"check": CheckKind.TESTBENCH, "hidden": HIDDEN | {"vectors.txt": "0 1"}}, True),
        ({"check": CheckKind.TESTBENCH, "hidden": HIDDEN, "top_alias": "inverter"}, False),
        ({"hidden": HIDDEN}, False),
        ({"header": "module inv(input a, output y);"}, False),
        ({"check": CheckKind.HARNESS}, False),
        ({"targets": ("rtl/inv.sv",)}, False),
    ],
)
def test_the_format_holds_the_problems_that_are_graded_alike_when_read_again(tmp_path, fields, held):
    problem = replace(Problem("inv", "Invert a.", CheckKind.TRACE, "inv", reference=REFERENCE), **fields)
    write_problems([problem], tmp_path / "native.jsonl")
    (again,) = read_problems(tmp_path / "native.jsonl")
    assert can_hold(problem) == (again.digest == problem.digest) == held
