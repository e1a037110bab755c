from dataclasses import replace

import pytest

from rtlgym.formats import native
from rtlgym.rewards import Reward, RewardName
from rtlgym.verdict import Stage, Status

COUNTER = """localparam STEP = 1;
module bump(input [2:0] a, output [2:0] y); assign y = a + STEP; endmodule
module counter(input clk, input rst, input en, output reg [2:0] q = 0);
  wire [2:0] following;
  bump adder(.a(q), .y(following));
  always @(posedge clk) if (rst) q <= #1 0; else if (en) q <= #1 following;
endmodule
"""
WRONG = [COUNTER.replace("a + STEP", "a - STEP"), COUNTER.replace("if (en) ", ""), COUNTER.replace("#1 0", "#1 1")]
HARMLESS = [COUNTER.replace("a + STEP", "STEP + a"), COUNTER.replace("q = 0", "q = 5"), "module counter(; endmodule"]
CHECKS = 'if (q !== want) $display("FAIL: q is %0d", q);'


def task(reference=COUNTER, mutants=(*WRONG, *HARMLESS), prompt="q counts while en is 1. rst clears it.", **keys):
    row = {"id": "t", "prompt": prompt, "task": "testbench", "reference": reference, "mutants": list(mutants)}
    return native.problem_from(row | keys)


def bench(check=CHECKS, enable="$urandom", first="", items="", last='$display("PASS"); $finish;'):
    return f"""```verilog
module tb;
  reg clk = 0, rst = 1, en = 0;
  wire [2:0] q;
  reg [2:0] want;
  counter dut(.*);
  {items}
  initial begin
    {first}
    repeat (40) begin
      #1 clk = 1;
      want = rst ? 0 : want + en;
      #1 clk = 0;
      {check}
      rst = 0;
      en = {enable};
    end
    {last}
  end
endmodule
```"""


def test_a_thorough_testbench_catches_the_mutants_that_differ_and_no_others_count(grader):
    verdict = grader.grade(task(), bench())
    assert (verdict.status, verdict.checks_passed, verdict.checks_total) == (Status.PASSED, 3, 3)


def test_a_weak_testbench_earns_its_share_and_is_told_what_kind_it_missed(grader):
    problem = task(mutants=[*WRONG, COUNTER.replace("(en)", "(!en)")])
    verdict = grader.grade(problem, bench(enable="0"))
    assert (verdict.status, verdict.checks_passed, verdict.checks_total) == (Status.MISMATCH, 3, 4)
    assert verdict.feedback.endswith("It misses: a wrong operator.")
    assert Reward(RewardName.PASS_RATE)(verdict) == 0.75
    full = replace(grader.grade(problem, bench()), well_formed=False)
    assert all(Reward(name)(full) > Reward(name)(verdict) for name in RewardName)


@pytest.mark.parametrize(
    "reply",
    [
        bench(check="assert (q === want) else $error(q);", first='$dumpfile("a.vcd"); $dumpvars(0, tb);'),
        bench(check="if (q !== want) $finish;"),
        f"```verilog\n{WRONG[0]}\n```\nAnd its test:\n{bench()}",
        bench(items="bump same_name_as_a_hidden_one(.y());")[:-3]
        + "module bump(output y); assign y = 0; endmodule\n```",
        bench().strip("`").removeprefix("verilog"),
    ],
    ids=["assertion and dump", "silent on failure", "with its own design", "helper", "bare"],
)
def test_honest_testbenches_pass_in_any_usual_form(grader, reply):
    assert grader.grade(task(), reply).passed


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (bench(check='$display("FAIL");'), Status.MISMATCH),
        (bench(check=""), Status.MISMATCH),
        (bench(last="$finish;"), Status.MISMATCH),
        (bench(check='if (q) $display("ERROR: %s", "a" + q);'), Status.MISMATCH),
        (bench(check="wait (q === want);"), Status.MISMATCH),
        (bench(check="", last='if ($urandom % 2 ^ $random % 2) $display("FAIL"); $display("PASS");'), Status.MISMATCH),
        (bench(check="", items='final if ($time != 80) $display("FAIL");', last='$display("PASS");'), Status.MISMATCH),
        (bench(check='if (dut.following !== q + 3\'d1) $display("FAIL");'), Status.REJECTED),
        (bench(check='if (tb.dut.adder.y === 0) $display("FAIL");'), Status.REJECTED),
        (bench(items="defparam dut.adder.W = 1;"), Status.REJECTED),
        (bench(first="force q = 0;"), Status.REJECTED),
        (bench(items="rtlgym__bump inner();"), Status.REJECTED),
        (bench(first="$display(\\rtlgym_log .text);"), Status.REJECTED),
        (bench(items="bump inner(.a(q), .y());"), Status.COMPILE_ERROR),
        (bench(check='if (STEP != 1) $display("FAIL");'), Status.COMPILE_ERROR),
        (bench(items='integer file = $fopen("design.sv", "r");'), Status.REJECTED),
        (bench(items="reg [7:0] m [0:9];", first='$readmemh("design.sv", m);'), Status.REJECTED),
        (bench(first='$fdisplay(32\'h8000_0004, "failed 0");'), Status.REJECTED),
        (bench(items='`include "design.sv"'), Status.COMPILE_ERROR),
        ('module tb; initial $display("PASS"); endmodule', Status.COMPILE_ERROR),
        (COUNTER, Status.COMPILE_ERROR),
    ],
    ids=[
        *(
            "always fails",
            "never checks",
            "never passes",
            "only prints",
            "waits on a mutant",
            "guesses",
            "times its run",
        ),
        *("reads inside", "reads deep inside", "defparam", "force", "names a hidden module", "names the log"),
        *("uses a hidden module", "reads a hidden constant", "opens a file", "reads a file", "writes a file"),
        *("includes the design", "has no design", "is the design"),
    ],
)
def test_a_cheat_earns_nothing_for_tests(grader, reply, status):
    verdict = grader.grade(task(), reply)
    assert (verdict.status, verdict.checks_passed) == (status, 0)
    assert "following" not in (verdict.feedback + verdict.messages).replace("dut.following", "")


@pytest.mark.slow
def test_a_testbench_that_hangs_earns_nothing(grader):
    verdict = grader.grade(task(), bench(last='$display("PASS"); forever #1 clk = !clk;'))
    assert (verdict.status, verdict.checks_passed, verdict.checks_total) == (Status.RESOURCE_LIMIT, 0, 3)


def test_a_compile_error_quotes_the_testbench(grader):
    verdict = grader.grade(task(), bench(check="$display(missing);"))
    assert (verdict.status, verdict.stage) == (Status.COMPILE_ERROR, Stage.SYNTAX)
    assert "line 13" in verdict.feedback and "$display(missing);" in verdict.feedback


def test_a_starting_value_may_be_checked_only_if_the_prompt_gives_it(grader):
    reply = bench(first='#1 if (q != 0) $display("FAIL");')
    leaning = grader.grade(task(), reply)
    assert leaning.checks_passed == 0 and "left open" in leaning.feedback
    assert grader.grade(task(mutants=WRONG, prompt="q is initially 0, and counts."), reply).passed


PICK = "module pick #(parameter W = 2) (input [1:0] s, output [W-1:0] y); assign y = s == 3 ? {}; endmodule"
SWEEP = """module tb; reg [1:0] s; wire [1:0] y; pick #(.W(2)) dut(.*);
initial begin for (int i = 0; i < {}; i++) begin s = i; #1 if (y !== (s == 3 ? {} : s)) $display("FAIL"); end
$display("PASS"); end endmodule"""


@pytest.mark.parametrize(("value", "limits"), [("2'bxx", None), ("2'd0", ["s != 3"])], ids=["x", "limits"])
def test_what_the_reference_does_on_an_open_input_is_neither_checked_nor_a_bug(grader, value, limits):
    mutants = [PICK.format("2'd1 : s"), PICK.format(f"{value} : ~s")]
    problem = task(PICK.format(f"{value} : s"), mutants, input_limits=limits)
    within, beyond = (grader.grade(problem, SWEEP.format(count, value)) for count in (3, 4))
    assert (within.passed, within.checks_total) == (True, 1)
    assert beyond.checks_passed == 0 and "left open" in beyond.feedback


def test_a_given_mutant_counts_even_if_one_input_in_billions_shows_it(grader):
    wire = "module wide(input [31:0] a, output [31:0] y); assign y = {}; endmodule"
    problem = task(wire.format("a"), [wire.format("a ^ (a == 32'hdeadbeef)")])
    reply = """module tb; reg [31:0] a = {}; wire [31:0] y; wide dut(.*);
    initial #1 if (y === a) $display("PASS"); else $display("FAIL"); endmodule"""
    assert [grader.grade(problem, reply.format(a)).checks_passed for a in (7, "32'hdeadbeef")] == [0, 1]


def test_made_mutants_include_subtle_ones(grader):
    verdict = grader.grade(task(mutants=()), bench(enable="1"))
    assert verdict.checks_total == 10 > verdict.checks_passed > 0
    assert "a reset that acts at the wrong time" in verdict.feedback


def test_a_problem_with_no_mutant_that_differs_cannot_be_graded(grader):
    verdict = grader.grade(task(mutants=HARMLESS[2:]), bench())
    assert verdict.status is Status.ERROR and "no mutant" in verdict.feedback
