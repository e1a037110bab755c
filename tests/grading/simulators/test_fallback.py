"""What Icarus refuses goes to Verilator, where a design gains nothing by having no x or z."""

import pytest

from rtlgym.formats.native import problem_from

pytestmark = pytest.mark.slow

HEAD = "module m(input clk, rst, input [3:0] a, output logic [3:0] y, output logic v);"
STREAMED = "logic [3:0] r; assign r = {<<{a}};"
RIGHT = "always @(posedge clk) y <= rst ? 0 : y + r; assign v = a == 3;"
REFERENCE = f"{HEAD} wire [3:0] r = {{a[0], a[1], a[2], a[3]}}; {RIGHT} endmodule"
TESTBENCH = """module tb; logic clk = 0, rst = 1, v; logic [3:0] a = 1, y; m m(.*); always #5 clk = !clk;
  initial begin #12 rst = 0; #10 if (y === 8 && v === 0 CONDITION) $display("PASS"); else $display("FAIL"); $finish; end
endmodule"""


def problem(**fields):
    return problem_from({"id": "p", "prompt": "", "reference": REFERENCE, **fields})


def streaming(body):
    return f"{HEAD} {STREAMED} {body} endmodule"


@pytest.mark.parametrize(
    "body",
    [
        RIGHT.replace("a == 3", "a == 3 ? 1 : 1'bx"),
        RIGHT.replace("a == 3", "a == 3 ? 1 : 1'bz"),
        RIGHT + "always @(posedge clk) if (a == 7) $finish;",
    ],
    ids=["x", "z", "ending"],
)
def test_what_fails_in_four_states_fails_in_two(grader, body):
    verdict = grader.grade(problem(), streaming(body))
    assert (verdict.status, verdict.simulator) == ("mismatch", "verilator")


def test_a_register_that_is_never_reset_fails_a_testbench_that_one_fill_would_pass(grader):
    unreset = RIGHT.replace("rst ? 0", "rst ? y")
    verdict = grader.grade(problem(reference=None, testbench=TESTBENCH.replace("CONDITION", "")), streaming(unreset))
    assert (verdict.status, verdict.simulator) == ("mismatch", "verilator")


def test_a_reference_that_needs_the_fallback_keeps_its_dont_cares(grader):
    needy = problem(reference=streaming(RIGHT.replace("a == 3", "a[3] ? 'x : a == 3")))
    right, wrong = (grader.grade(needy, REFERENCE.replace("a == 3", test)) for test in ("a[2:0] == 3", "a[1:0] == 3"))
    assert (right.status, right.simulator, wrong.status) == ("passed", "icarus", "mismatch")


def test_a_z_that_the_reference_drives_is_still_expected(grader):
    floating = RIGHT.replace("a == 3", "a[0] ? a[1] : 1'bz")
    verdict = grader.grade(problem(reference=REFERENCE.replace(RIGHT, floating)), streaming(floating))
    assert (verdict.status, verdict.simulator) == ("passed", "verilator")


def test_a_testbench_that_works_only_in_icarus_is_not_the_designs_fault(grader):
    four_state = TESTBENCH.replace("CONDITION", "&& $isunknown(never)").replace("logic clk", "logic never, clk")
    verdict = grader.grade(problem(testbench=four_state), streaming(RIGHT))
    assert (verdict.status, verdict.simulator) == ("passed", "verilator")


@pytest.mark.parametrize(
    ("valid", "status"),
    [
        ("wire [15:0] t = 8; assign v = t[{1'b1, a}];", "mismatch"),
        ("wire [15:0] t = 1 << 12; assign v = t[~a];", "passed"),
        ("logic signed [1:0][3:0] p; wire [4:0] e = p[0]; assign p = {a, ~a}; assign v = e == 12;", "passed"),
        ("always_comb case ($signed(a - 4'd3)) inside [-1:0]: v = a[0]; default: v = 0; endcase", "passed"),
        ("tri b; assign b = a[3] ? 1'b0 : 1'bz; assign b = a[3] ? 1'bz : a == 3; assign v = b;", "passed"),
    ],
    ids=["index out of range", "index in range", "element of a signed array", "signed range", "bus"],
)
def test_verilators_own_faults_change_no_verdict(grader, valid, status):
    verdict = grader.grade(problem(), streaming(RIGHT.replace("assign v = a == 3;", valid)))
    assert (verdict.status, verdict.simulator) == (status, "verilator")


@pytest.mark.parametrize("port", ["bus.sink p", "bus p"])
def test_an_interface_port_after_an_input_is_no_input(grader, port):
    bus = "interface bus; logic [3:0] d; logic q; modport sink(input d, output q); endinterface"
    helper = f"module three(input clk, {port}); assign p.q = p.d == 3; endmodule"
    body = RIGHT.replace("assign v = a == 3;", "bus b(); three t(clk, b); assign b.d = a, v = b.q;")
    assert grader.grade(problem(), f"{bus}\n{helper}\n{streaming(body)}").passed
