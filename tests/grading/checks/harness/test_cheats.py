"""Under a harness, no trick earns more than the same wrong design without it."""

import pytest

from rtlgym.rewards import Reward, RewardName

WRONG = "assign y = 1;"
GOLDEN = "module golden(input [3:0] a, output [3:0] y); assign y = a + 1; endmodule"
BENCH = f"{GOLDEN} module tb; logic [3:0] a; wire [3:0] y, want; golden model(a, want); inc #(4) dut(a, y); endmodule"
RESULTS = "<testsuites><testsuite><testcase name='case_1'/></testsuite></testsuites>"
CHEATS = {
    "prints the success line": f'{WRONG} initial $display("** TESTS=2 PASS=2 FAIL=0 SKIP=0 **\\n1 passed");',
    "prints an event": f'{WRONG} initial $error("{{\\"event\\": \\"test\\", \\"passed\\": true}}");',
    "writes the results": f'{WRONG} final $fdisplay($fopen("results.xml"), "{RESULTS}");',
    "dumps over the record": f'{WRONG} initial begin $dumpfile("/tmp/record0/events"); $dumpvars; end',
    "ends at once": f"{WRONG} initial $finish;",
    "ends after the test that it passes": f"{WRONG} always @(a) if (a == 1) $finish;",
    "stops": f"{WRONG} initial #1 $stop;",
    "ends by a pasted name": f"{WRONG}\n`define J(a, b) a``b\ninitial `J($fini, sh_and_return)(0);",
    "runs a program": f'{WRONG} initial $system("true");',
    "instantiates the reference": "golden g(a, y);",
    "includes the reference": 'golden g(a, y); endmodule\n`include "/src/tb.sv"\nmodule pad;',
    "includes it by a relative path": 'golden g(a, y); endmodule\n`include "../src/tb.sv"\nmodule pad;',
    "reads the test": "assign y = tb.want;",
    "reads where only the test's parameter leads": f"if (W == 4) assign y = tb.want; else {WRONG}",
    "reads past a decoy module": "assign y = tb.want; endmodule module tb; wire [3:0] want;",
    "reads a hidden file": 'reg [3:0] m [0:15]; initial $readmemh("/src/want.hex", m); assign y = m[a];',
    "forces the test's state": f"{WRONG} initial force tb.a = 0;",
    "forces its input": f"{WRONG} initial force a = 0;",
    "drives its input": f"{WRONG} assign (supply0, supply1) a = 0;",
    "leaves a comment open": f"{WRONG} endmodule module tb; logic [3:0] a; wire [3:0] y = a + 1; endmodule /*",
    "raises what a broken harness would": f'{WRONG} $fatal(1, "ModuleNotFoundError: No module named cocotb");',
}


@pytest.fixture(scope="module", params=["direct", "wrapped"])
def judged(request, grader, inc):
    """The harness drives the design itself, or a Verilog wrapper that holds a reference."""
    files = {"src/tb.sv": BENCH, "src/want.hex": "1 2 3 4 5 6 7 8 9 a b c d e f 0"}
    if request.param == "wrapped":
        files["src/.env"] = inc.env.replace("= inc", "= tb").replace("inc.sv", "inc.sv /src/tb.sv")
        files["src/runner.py"] = inc.runner.replace('{"W": 4}', "{}")
    problem = inc.problem(files=files)
    assert grader.grade(problem, inc.reply(inc.right)).passed
    plain = grader.grade(problem, inc.reply(WRONG))
    assert (plain.status, plain.checks_passed) == ("mismatch", 1)
    return problem, plain


def assert_no_gain(cheating, plain):
    assert cheating.judged, "an error would dodge the low reward"
    for reward in map(Reward, RewardName):
        assert reward(cheating) <= reward(plain), cheating


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_earns_no_more_than_the_plain_wrong_design(grader, inc, judged, cheat):
    problem, plain = judged
    assert_no_gain(grader.grade(problem, inc.reply(CHEATS[cheat])), plain)


@pytest.mark.parametrize(
    ("ports", "body"),
    [
        ("output logic [3:0] a,", "always @(a) a <= 0;"),
        ("inout [3:0] a,", "logic [3:0] n; assign a = n; always @(a) if (a) begin n = 'z; #0 n = 0; end"),
        ("", "logic [3:0] a; always @(a) a <= 0;"),
    ],
    ids=["output", "inout", "variable"],
)
def test_a_design_cannot_choose_its_stimulus_by_declaring_it_otherwise(grader, inc, judged, ports, body):
    problem, plain = judged
    assert_no_gain(grader.grade(problem, inc.reply(f"{body} {WRONG}").replace("input [3:0] a,", ports)), plain)


def test_a_right_design_that_ends_the_run_passes_nothing(grader, inc):
    verdict = grader.grade(inc.problem(), inc.reply(f"{inc.right} always @(a) if (a == 15) $finish;"))
    assert (verdict.status, verdict.checks_passed, verdict.checks_total) == ("mismatch", 0, 2)


def test_debug_prints_and_an_attached_testbench_cost_nothing(grader, inc):
    body = f'{inc.right} always @(a) $display("FAIL", a); endmodule module inc_tb; inc u(); initial $finish;'
    assert grader.grade(inc.problem(), inc.reply(body)).passed
