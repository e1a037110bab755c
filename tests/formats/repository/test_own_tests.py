"""A repository's own tests judge beside the made one."""

import re

import pytest

from rtlgym.formats.repository.testbenches import NO_COMPLAINT

# No made test draws this value, since the reference never names it.
RIGHT = """// y is a plus 1.
module inc(input [31:0] a, output [31:0] y); wire [31:0] inner = a + 1; assign y = inner; endmodule"""
RARELY_WRONG = "module inc(input [31:0] a, output [31:0] y); assign y = a == 32'h1234abcd ? 0 : a + 1; endmodule"
OFTEN_WRONG = "module inc(input [31:0] a, output [31:0] y); assign y = a + a[0]; endmodule"
BENCH = (
    "module tb; reg [31:0] a = 32'h1234abcd; wire [31:0] y; inc dut(a, y); initial begin #1 {} $finish; end endmodule"
)
COCOTB = """import cocotb
from cocotb.triggers import Timer

@cocotb.test()
async def adds(dut):
    dut.a.value = 0x1234ABCD
    await Timer(1, "ns")
    assert int(dut.y.value) == 0x1234ABCE
"""


@pytest.mark.parametrize(
    "test",
    [
        {"tb.v": BENCH.format('if (y === a + 1) $display("PASS"); else $display("FAIL");')},
        {"tb.v": BENCH.format('$display(dut.inner); $display("%0d errors", y !== a + 1);')},
        {"tb.sv": BENCH.format("assert (y === a + 1);")},
        pytest.param({"tb/test_inc.py": COCOTB}, marks=pytest.mark.slow),
    ],
)
def test_an_answer_must_pass_both_tests(read, grader, test):
    problem = read({"inc.v": RIGHT, **test})["inc"]
    answers = (RIGHT.replace("inner", "sum"), RARELY_WRONG, OFTEN_WRONG)
    assert [grader.grade(problem, f"```\n{answer}\n```").status for answer in answers] == ["passed", *["mismatch"] * 2]


def test_a_test_that_the_reference_fails_does_not_judge(read, grader):
    problem = read({"inc.v": RIGHT, "tb.v": BENCH.format('if (y === a) $display("PASS"); else $display("FAIL");')})[
        "inc"
    ]
    assert [grader.grade(problem, f"```\n{answer}\n```").passed for answer in (RIGHT, OFTEN_WRONG)] == [True, False]


@pytest.mark.parametrize(
    ("test", "why"),
    [
        ({"tb.v": BENCH.format("$display(y);")}, "reports no failure"),
        ({"tb.v": BENCH.format("if (dut.inner != y) $error;")}, "signals inside the design"),
        ({"test_inc.py": COCOTB.replace("dut.y", "dut.inner")}, "signals inside the design"),
        ({"test_inc.py": f"import ours\n{COCOTB}"}, "imports ours"),
        ({"test_other.py": COCOTB}, "which module it tests is unclear"),
    ],
)
def test_a_skipped_test_is_named_with_the_reason(read, capsys, test, why):
    assert not read({"inc.v": RIGHT, **test})["inc"].module_test.own_tests
    assert re.search(f"{why}.*{next(iter(test))}", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("line", "fine"),
    [
        *((line, True) for line in ("", "all matched", "Done, 0 errors", "Failures: 0", "No errors found", "terror")),
        *((line, False) for line in ("*** ERROR at 0", "10 errors", "TC 1 NOT successful", "Mismatch: 0 != 1")),
    ],
)
def test_a_count_of_zero_is_no_complaint(line, fine):
    assert bool(re.search(NO_COMPLAINT, f"start\n{line}\nend\n", re.MULTILINE)) == fine
