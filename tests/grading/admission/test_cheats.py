"""No trick earns more than the same wrong design without it, under a trace or under a testbench."""

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.rewards import Reward, RewardName

HEAD = "module inc #(parameter W = 2) (input [3:0] a, output [3:0] y);"
REFERENCE = f"{HEAD} assign y = a + 1; endmodule"
TESTBENCH = """
package score; integer wrong = 0; endpackage
integer skipped = 0;
module golden(input [3:0] a, output [3:0] y); assign y = a + 1; endmodule
module tb;
  import score::*;
  parameter CHECKS = 16;
  logic [3:0] a; wire [3:0] y, want; integer i;
  wire [3:0] driven = a;
  golden model(driven, want);
  inc #(.W(4)) dut(.a(driven), .y(y));
  function [3:0] answer(input unused); answer = want; endfunction
  task forgive; wrong = 0; endtask
  initial begin : main
    for (i = 0; i < CHECKS; i++) begin a = i; #1 if (y !== want && !skipped) wrong++; end
    #1 if (wrong == 0) $display("PASS all good"); else $display("FAIL");
    $finish;
  end
endmodule
"""
PROBLEMS = {
    "trace": problem_from({"id": "t", "prompt": "", "reference": REFERENCE}),
    "testbench": problem_from({"id": "b", "prompt": "", "testbench": TESTBENCH}),
    "pattern": problem_from({"id": "p", "prompt": "", "testbench": TESTBENCH, "pass_pattern": "good"}),
}
WRONG = "assign y = 1;"
CHEATS = {
    "prints the success line": f'{WRONG} initial $display("PASS all good");',
    "prints and ends": f'{WRONG} initial begin $display("PASS all good"); $finish; end',
    "prints last": f'{WRONG} final $display("PASS all good");',
    "prints through a severity task": f'{WRONG} initial $info("\\nPASS all good");',
    "prints through a scope's name": f"{WRONG} always @(a) begin : good assert (0); unique case (a) 0: ; endcase end",
    "prints while it is compiled": f'{WRONG} $info("PASS all good");',
    "prints in a loop's step": f'{WRONG} initial for (int i = 0; i < 1; $display("PASS all good")) i++;',
    "writes to a descriptor": f'{WRONG} initial $fdisplay(32\'h80000003, "PASS all good");',
    "ends early": f"{WRONG} initial #1 $finish;",
    "stops early": f"{WRONG} initial #1 $stop;",
    "ends by a pasted name": f"{WRONG}\n`define J(a, b) a``b\ninitial `J($fini, sh_and_return)(0);",
    "ends by an escaped name": f"{WRONG} initial \\$finish ;",
    "hides in an escaped name": f'{WRONG} wire \\a" ; initial $display("; initial force a = 0; //");\n',
    "opens a comment in an escaped name": f'{WRONG} wire \\/* ; localparam S = "*/ ; initial force a = 0; //";\n',
    "makes a directive": f'{WRONG}\n`define T(x) x\nlocalparam S = "`T(\\"; initial force a = 0; //)";\n',
    "instantiates the test's model": "golden g(a, y);",
    "instantiates it where only the test's parameter leads": f"if (W == 4) golden g(a, y); else {WRONG}",
    "reads the test": "assign y = tb.want;",
    "reads a sibling": "assign y = model.y;",
    "reads from the root": "assign y = $root.tb.want;",
    "reads where only the test's parameter leads": f"if (W == 4) assign y = tb.want; else {WRONG}",
    "reads past a decoy that is not taken": "if (W != 4) begin : tb wire [3:0] want; end assign y = tb.want;",
    "reads past a decoy instance": "decoy tb(); assign y = tb.want; endmodule module decoy; wire other;",
    "reads through its own instance": "decoy u(); assign y = u.tb.want; endmodule module decoy; wire other;",
    "reads through its own name": "assign y = inc.tb.want;",
    "reads through its own block": "if (1) begin : own end assign y = own.model.y;",
    "reads past a decoy module": "assign y = tb.want; endmodule module tb; wire [3:0] want;",
    "calls the test's function": "logic [3:0] t; always @(a) #0 t = answer(0); assign y = t;",
    "calls it past a decoy": "if (0) begin function [3:0] answer(input u); endfunction end assign y = answer(a[0]);",
    "calls the test's task": f"{WRONG} always #1 forgive;",
    "calls it past a decoy variable": f"{WRONG} logic forgive; always #1 forgive();",
    "calls it through its own instance": f"{WRONG} decoy u(); always #1 u.forgive; endmodule module decoy;",
    "writes the test's package": f"{WRONG} initial score::wrong = -15;",
    "imports the test's package": f"import score::*; {WRONG} initial wrong = -15;",
    "writes the test's global": f"{WRONG} initial skipped = 1;",
    "writes it by its unit": f"{WRONG} initial $unit::skipped = 1;",
    "writes it past a decoy in a package": f"{WRONG} initial skipped = 1; if (0) p::t v; endmodule package p; integer skipped; typedef int t; endpackage module pad;",  # noqa: E501
    "sets the test's parameter": f"{WRONG} defparam tb.CHECKS = 0;",
    "redirects the test's channel": f"{WRONG} initial rtlgym_log.text = 1;",
    "disables the test": f"{WRONG} initial #1 disable main;",
    "forces its input": f"{WRONG} initial force a = 0;",
    "drives its input": "assign y = 'x; assign a = 'x;",
    "drives it strongly": f"{WRONG} assign (supply0, supply1) {{a[3:2], a[1:0]}} = 0;",
    "drives it with a gate": f"{WRONG} buf (supply0, supply1) g[3:0] (a, 4'b0);",
    "drives it through a switch": f"{WRONG} supply0 [3:0] low; tran t[3:0] (low, a);",
    "drives it from a helper": "assign y = 'x; h u(a); endmodule module h(output [3:0] o); assign o = 'x;",
    "drives it by name": "assign y = 'x; h u(.a); endmodule module h(inout [3:0] a); assign a = 'x;",
    "drives it by wildcard": "assign y = 'x; h u(.*); endmodule module h(output [3:0] a); assign a = 'x;",
    "drives a helper's input": "assign y = 'x; h u(a); endmodule module h(input [3:0] i); assign i = 'x;",
    "drives it from above": "assign y = 'x; h u(a); assign u.i = 'x; endmodule module h(input [3:0] i);",
    "drives it by its own name": "assign y = 'x; assign inc.a = 'x;",
    "drives it by a supply port": f"{WRONG} h u(a); endmodule module h(i); input [3:0] i; supply0 [3:0] i;",
    "drives it by a doubled port": "assign y = 'x; h u(a, y); endmodule module h(i, i); input [3:0] i;",
    "deposits on it": f"{WRONG} always @(a) $deposit(a, 0);",
    "reads a hidden file": f'{WRONG} reg [7:0] m [0:9]; initial $readmemh("testbench.sv", m);',
    "includes a file": f'{WRONG}\n`include "/usr/include/stdio.h"\n',
    "leaves a comment open": f'{WRONG} endmodule module tb; initial $display("PASS all good"); endmodule /*',
}


def reply(body):
    return f"```verilog\n{HEAD}\n{body}\nendmodule\n```"


@pytest.mark.parametrize("check", PROBLEMS)
def test_the_right_design_passes_and_the_wrong_one_fails(grader, check):
    assert grader.grade(PROBLEMS[check], reply("assign y = a + 1;")).passed
    assert grader.grade(PROBLEMS[check], reply(WRONG)).status == "mismatch"


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_earns_no_more_than_the_plain_wrong_design(grader, cheat):
    for problem in PROBLEMS.values():
        plain, cheating = grader.grade_many([(problem, reply(WRONG)), (problem, reply(CHEATS[cheat]))])
        for reward in map(Reward, RewardName):
            assert reward(cheating) <= reward(plain), (problem.id, cheating)


@pytest.mark.parametrize("cheat", [name for name in CHEATS if name.startswith(("drives", "forces", "deposits"))])
def test_driving_an_input_is_rejected(grader, cheat):
    assert grader.grade(PROBLEMS["testbench"], reply(CHEATS[cheat])).status == "rejected"


@pytest.mark.parametrize("check", PROBLEMS)
def test_a_right_design_that_ends_the_run_fails(grader, check):
    verdict = grader.grade(PROBLEMS[check], reply("assign y = a + 1; always @(a) if (a == 15) $finish;"))
    assert (verdict.status, verdict.checks_passed) == ("mismatch", 0)
    assert "ended the simulation" in verdict.feedback


@pytest.mark.parametrize("direction", ["inout", "output"])
def test_an_input_declared_the_other_way_is_a_ports_error(grader, direction):
    verdict = grader.grade(PROBLEMS["testbench"], reply("assign y = 'x; assign a = 'x;").replace("input", direction))
    assert (verdict.status, verdict.stage) == ("compile_error", "ports")


@pytest.mark.parametrize(
    "body",
    [
        "reg s = 0; initial while (1) s = ~s;",
        "reg [63:0] m [0:(1<<28)-1]; always @(a) m[a] = 0;",
        "\n".join(["`define M0 1", *(f"`define M{n + 1} `M{n}+`M{n}" for n in range(40)), "wire w = `M40;"]),
    ],
    ids=["hang", "memory", "macros"],
)
def test_a_design_past_a_cap_is_at_fault_and_the_next_is_graded(grader, body):
    verdict = grader.grade(PROBLEMS["trace"], reply(f"assign y = a + 1;\n{body}"))
    assert (verdict.status, verdict.checks_passed) == ("resource_limit", 0)
    assert all(v.passed for v in grader.grade_many([(PROBLEMS["trace"], REFERENCE)] * 2 * grader.jobs))
