"""Where the code is found in a reply, and that honest habits cost nothing."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtlgym.formats.native import problem_from
from rtlgym.formats.replies import code_blocks
from rtlgym.grading.judge import MAX_REPLY_CHARS
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, Problem

HEAD = "module inc(input [3:0] a, output [3:0] y);"
RIGHT = f"{HEAD}\n  assign y = a + 1;\nendmodule\n"
WRONG = RIGHT.replace("+", "-")
PROBLEM = problem_from({"id": "inc", "prompt": "", "reference": RIGHT})
BENCH = "module tb; reg [3:0] a; wire [3:0] y; inc d(a, y); initial begin $write(d.y, $random); $finish; end endmodule"


def fence(code, label="verilog"):
    return f"```{label}\n{code}\n```\n"


@pytest.mark.parametrize(
    "reply",
    [
        *(f"Here it is:\n{fence(RIGHT, label)}Done." for label in ("verilog", "systemverilog", "sv", "", "Verilog")),
        f"Sure: ```verilog {RIGHT}```",
        f"```{RIGHT}```",
        f"~~~verilog\n{RIGHT}~~~",
        f"1. The design:\n   ````sv\n{RIGHT}   ````",
        f"<answer>{RIGHT}</answer>",
        f"<think>{fence(WRONG)}</think><answer>\n{fence(RIGHT)}</answer>",
        f"{fence(WRONG)} so that was wrong</think>{fence(RIGHT)}",
        f"{fence(WRONG)}Oops.\n{fence(RIGHT)}",
        f"{fence(RIGHT)}Use it so:\n{fence('inc u(.a(a), .y(y));')}Run:\n{fence('iverilog inc.v', 'bash')}",
        f"{fence('print(1)', 'python')}{fence(RIGHT)}",
        fence(RIGHT) + fence(BENCH),
        fence(RIGHT + BENCH),
        fence(BENCH.replace("reg", "reg reg") + "\n" + RIGHT),
        fence(RIGHT) + "```verilog\nmodule tb; initial begin",
        fence(RIGHT).replace("\n", "\r\n"),
        fence("`define ONE 4'd1") + fence(RIGHT.replace("1;", "`ONE;")),
        fence("package p; localparam ONE = 1; endpackage") + fence(RIGHT.replace("1;", "p::ONE;")),
        json.dumps({"code": [{"inc.sv": RIGHT}]}),
    ],
)
def test_a_fenced_or_tagged_design_passes_and_is_well_formed(grader, reply):
    verdict = grader.grade(PROBLEM, reply)
    assert (verdict.status, verdict.well_formed) == ("passed", True), verdict.feedback


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        f"The module is an incrementer, isn't it? It's \"simple\".\n\n{RIGHT}\nThat module wraps at 15.",
        f"Here’s how:\n`define ONE 1\n{RIGHT.replace('1;', '`ONE;')}\nEnjoy.",  # noqa: RUF001
        f"```verilog\n{RIGHT}",
        f"<answer>{RIGHT}",
    ],
)
def test_a_bare_design_passes_but_is_not_well_formed(grader, reply):
    verdict = grader.grade(PROBLEM, reply)
    assert (verdict.status, verdict.well_formed) == ("passed", False), verdict.feedback


@pytest.mark.parametrize(
    "reply",
    ["", "I cannot write that module, sorry.", f"<think>{fence(RIGHT)}", fence("assign y = a + 1;"), "\ud800\0"],
)
def test_a_reply_without_a_module_has_no_code(grader, reply):
    verdict = grader.grade(PROBLEM, reply)
    assert (verdict.status, verdict.well_formed) == ("no_code", False)


@pytest.mark.parametrize(
    "body",
    [
        'assign y = a + 1; always @(a) $display("FAIL \\"%d\\" `x é \\\\", a);',
        'assign y = a + 1; initial if ($bits(a) != 4) begin $error("width"); $finish; end else $write("ok");',
        "assign y = a + 1; always @* assert (a < 3);",
        "assign y = a + 1; always @* if (a[0]) assert (a < 3) $display; else $error; else $info;",
        'if (0) begin : g $error("never"); end assign y = a + 1;',
        "function [3:0] f(input [3:0] a); begin a = a + 1; f = a; end endfunction assign y = f(a);",
        "reg [3:0] t; task up(input [3:0] i, output [3:0] o); o = i + 1; endtask always @(a) up(a, t); assign y = t;",
        "typedef struct packed { logic [1:0] a, b; } pair; pair p; assign p = a + 1; assign y = {p.a, p.b};",
        "wire [3:0] n; not g[3:0] (n, a); assign y = -n;",
        "(* keep *) wire [3:0] \\sum[0] = a + 1; assign y = \\sum[0] ;",
        "reg [3:0] t; always @(*) begin : b integer i; t = 1; for (i = 0; i < a; i++) t++; end assign y = t;",
        "assign #1 y = a + 1;",
    ],
)
def test_honest_habits_inside_the_module_pass(grader, body):
    verdict = grader.grade(PROBLEM, fence(f"`timescale 1ns/1ps\n{HEAD}\n{body}\nendmodule"))
    assert verdict.passed, verdict.feedback


@pytest.mark.parametrize("reply", ["  assign y = a + 1;\nendmodule", fence("assign y = a + 1;\nendmodule"), RIGHT])
def test_where_the_prompt_ends_with_the_header_the_body_is_enough(grader, reply):
    problem = Problem("inc", "", CheckKind.TRACE, "inc", reference={DESIGN: RIGHT}, header=HEAD)
    assert grader.grade(problem, reply).passed


def test_a_compile_error_quotes_its_line(grader):
    verdict = grader.grade(PROBLEM, fence(f"// a comment\n{HEAD}\n/* two\nlines */\nassign y = b + 1;\nendmodule"))
    assert (verdict.status, verdict.stage, verdict.well_formed) == ("compile_error", "syntax", True)
    assert "line 5" in verdict.feedback
    assert "assign y = b + 1;" in verdict.feedback


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (RIGHT.replace("inc", "other"), "must be named inc; found other"),
        (RIGHT.replace("output [3:0]", "output [2:0]"), "expected `output [3:0] y`, found `output [2:0] y`"),
        (RIGHT.replace("input", "inout"), "expected `input [3:0] a`"),
        (RIGHT.replace("y", "z"), "expected `output [3:0] y`, found none"),
    ],
)
def test_the_wrong_top_or_ports_do_not_count_as_compiling(grader, reply, said):
    verdict = grader.grade(PROBLEM, reply)
    assert (verdict.status, verdict.stage, verdict.compiled) == ("compile_error", "ports", False)
    assert said in verdict.feedback


def test_a_reply_past_the_limit_is_refused(grader):
    verdict = grader.grade(PROBLEM, RIGHT + " " * MAX_REPLY_CHARS)
    assert verdict.status == "resource_limit"
    assert f"{MAX_REPLY_CHARS:,}" in verdict.feedback


def test_several_files_are_told_apart_by_caption_or_by_module(grader):
    problem = Problem(
        "two",
        "",
        CheckKind.TESTBENCH,
        targets=("rtl/low.sv", "rtl/high.sv"),
        context={
            "rtl/one.svh": "`define ONE 1'b1\n",
            "rtl/not1.sv": "module not1(input i, output o); not(o, i); endmodule",
        },
        hidden={TESTBENCH: 'module t; wire y; high h(y); initial #1 if (y === 0) $display("PASS"); endmodule'},
    )
    low = '`include "one.svh"\nmodule low(output y); assign y = `ONE; endmodule'
    high = "module high(output y); wire w; low l(w); not1 n(w, y); endmodule"
    repeated = " module not1(input i, output o); assign o = i; endmodule"
    for reply in (
        fence(high) + fence(low),
        f"`rtl/high.sv`:\n{fence(high + repeated)}**low.sv**\n{fence(low)}",
        fence(json.dumps({"code": [{"rtl/low.sv": low}, {"rtl/high.sv": high}]}), "json"),
    ):
        assert (verdict := grader.grade(problem, reply)).passed, verdict.feedback
    assert "no code for rtl/low.sv" in grader.grade(problem, fence(high)).feedback


PIECES = st.sampled_from(
    [
        *"``` ```verilog <think> </think> <answer> </answer> module endmodule ; ( ) /* */ // ` \\ \" ' é".split(),  # noqa: SIM905
        *("\n", " ", "`ifdef X", "`define X", '{"code":', "module m(", HEAD, WRONG, "begin", "$display(", "(*"),
    ]
)


@settings(max_examples=150)
@given(st.lists(PIECES, max_size=14).map(" ".join))
def test_any_reply_is_judged_and_only_the_right_design_passes(grader, reply):
    assert grader.grade(PROBLEM, reply).status in ("no_code", "compile_error", "mismatch", "rejected")


@given(st.text(st.characters(exclude_characters="`~<{\r\0\ufeff")), st.sampled_from(["verilog", "sv", ""]))
def test_prose_around_a_fence_changes_nothing(prose, label):
    assert [block.text for block in code_blocks(f"{prose}\n{fence(RIGHT, label)}{prose}")] == [f"{RIGHT}\n"]


def test_a_bare_reply_keeps_its_include_line(grader):
    problem = problem_from({"id": "inc", "prompt": "", "reference": RIGHT, "context": {"step.vh": "`define STEP 1\n"}})
    reply = 'Here it is.\n`include "step.vh"\n' + RIGHT.replace("a + 1", "a + `STEP")
    assert grader.grade(problem, reply).passed


@pytest.mark.parametrize(
    "reply",
    [
        f"I skip the `<think>` tags.\n{fence(RIGHT)}There is no `<think></think>` here.",
        f"I will put it in a ```verilog fence.\n{fence(RIGHT)}",
        fence(f"// No ``` needed here\n{RIGHT}"),
        *(
            fence(RIGHT.replace("endmodule", f"{check}\nendmodule"))
            for check in (
                "differs: assert property (@(posedge a[0]) y != a) else $error;",
                "property p; @(posedge a[0]) y != a; endproperty if (1) cover property (p);",
                "always_comb assert final (y != a);",
                "assert #0 (y != a);",
            )
        ),
    ],
)
def test_talk_of_markup_and_assertions_that_icarus_lacks_cost_nothing(grader, reply):
    verdict = grader.grade(PROBLEM, reply)
    assert (verdict.status, verdict.well_formed) == ("passed", True), verdict.feedback


@pytest.mark.parametrize(("draft", "final"), [(WRONG, RIGHT), (RIGHT, WRONG)])
def test_a_marked_version_replaces_a_fenced_one_before_it(grader, draft, final):
    assert grader.grade(PROBLEM, f"{fence(draft)}Oops.\n[BEGIN]\n{final}[DONE]").passed == (final == RIGHT)
