"""A design counts the same in every usual form of reply, and a broken one stays broken."""

import random

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.grading.admission.admit import admit
from rtlgym.grading.admission.scope import admission_scope
from rtlgym.problem import DESIGN, CheckKind, Problem

HEAD = "module inc(input [3:0] a, output [3:0] y);"
RIGHT = f"{HEAD}\n  assign y = a + 1;\nendmodule"
WRONG = RIGHT.replace("+", "-")
PROBLEM = problem_from({"id": "inc", "prompt": "", "reference": RIGHT})
SCOPE = admission_scope(PROBLEM)


def fence(code, label="verilog"):
    return f"```{label}\n{code}\n```\n"


def words(reply, scope=SCOPE):
    design = admit(reply, scope)
    return design.refusal.status if design.refusal else "".join(design.files[DESIGN].split())


PROSE = (
    "Save it under rtl/*.v and run it.",
    "It's the \"inc\" module (it's simple), see https://example.org/a for more:",
    "The module inc (an incrementer) ends with endmodule.",
    "module inc (the one asked for) follows",
    "logic gates do the rest; nothing else is needed.",
    '`inc` adds one, and `endmodule` ends it. A 5" screen */ shows it.',
    'I use a "```verilog" fence, and no `<think>` tag.',
    "### Answer",
    "No <think> tags are needed.",
)
BEFORE = ("[BEGIN]", "inc.v", "File: rtl/inc.sv", "// inc.v", "# inc.sv", "--- rtl/*.v ---", HEAD, "verilog")
AFTER = (
    "[DONE]",
    "inc u0(.a(x), .y(z));",
    "// Usage\nreg [3:0] x;\nwire [3:0] z = u0.y;\ninc u0(x, z);\ninitial begin x = $random; #1 $finish; end",
    "module tb; inc u(.a(4'd1)); initial $finish; endmodule",
    "iverilog -o sim rtl/*.v",
    "<|im_end|>",
    "A comment starts with /* in Verilog.",
    "parameter W = ...;\ninc #(W) u0(x, z);",
    "module <name> (<ports>);\n  <body>\nendmodule",
)
COMMENTS = ("// no <think> here", "/* <think> */", "// </think>", "// <answer>", "// </answer>", "// ```", "/* ``` */")
SKELETONS = (
    f"{HEAD}\n  ...\nendmodule",
    "module inc(...);\n  // logic\nendmodule",
    f"{HEAD}\n  // Your code here\nendmodule",
    f"{HEAD}\n  assign y = <expression>;\nendmodule",
    f"{HEAD}\n  assign y = /* the sum */;\nendmodule",
    f"{HEAD}\n  always @(*) begin\n  // ...\n  end\nendmodule",
    f"{HEAD}\n  assign y = ???;\nendmodule",
    HEAD,
    "assign y = a - 1;",
    "localparam a = UNKNOWN;",
)


def wrapped(design, rng):
    def some(options, chance=0.5):
        return [rng.choice(options)] if rng.random() < chance else []

    lines = design.split("\n")
    lines[rng.randrange(len(lines)) : 0] = some(COMMENTS)
    code = "\n".join([*some(BEFORE), *lines, *some(AFTER), *some(SKELETONS[:6], 0.2)])
    label = rng.choice(("verilog", "systemverilog", "", "Verilog HDL", "sv title=inc.sv", "vhdl", "text"))
    text = rng.choice((code, fence(code, label), fence(code, label), f"~~~{label}\n{code}\n~~~"))
    margin = rng.choice(("", "", "> ", ">", "    ", "> > "))
    text = "\n".join(margin + line for line in text.split("\n"))
    later = [fence(piece) for piece in some(SKELETONS) + some(AFTER[1:4], 0.3)]
    text = "\n".join([*some(PROSE), text, *some(PROSE), *later])
    text = rng.choice(("{}", "{}", "<answer>\n{}\n</answer>", "[BEGIN]\n{}\n[DONE]")).replace("{}", text)
    draft = rng.choice(
        ("", "", f"<think>{fence(WRONG)}</think>", f"{WRONG}\n</think>", f"<think>{WRONG} // no</think>")
    )
    return f"{draft}\n{text}".replace("\n", rng.choice(("\n", "\r\n")))


@pytest.mark.parametrize("design", [RIGHT, WRONG, RIGHT.replace("1;", "1")], ids=["right", "wrong", "broken"])
def test_no_form_changes_what_is_graded(design):
    plain = words(design)
    assert (plain == "compile_error") == ("1;" not in design)
    for seed in range(250):
        reply = wrapped(design, random.Random(seed))
        assert words(reply) == plain, reply


TYPE = "typedef logic [3:0] nibble;"
PACKAGE = f"package p; {TYPE} endpackage"
TYPED = f"{HEAD}\n  nibble n; assign n = a + 1; assign y = n;\nendmodule"
STEP = (
    "typedef enum logic [1:0] {NONE, ONE} step_t;\nfunction automatic nibble up(nibble a); return a + ONE; endfunction"
)


@pytest.mark.parametrize(
    ("definition", "design"),
    [
        (TYPE, TYPED),
        (PACKAGE, TYPED.replace("nibble", "p::nibble")),
        (PACKAGE, f"import p::*;\n{TYPED}"),
        (f"{PACKAGE}\nimport p::*;", TYPED),
        (f"{TYPE}\n{STEP}", RIGHT.replace("a + 1", "up(a)")),
        (f"`ifndef T\n`define T\n`define W 4\n{TYPE.replace('3:0', '`W-1:0')}\n`endif", TYPED),
        (
            "interface bus; logic [3:0] n; endinterface",
            TYPED.replace("nibble n; assign n", "bus b(); assign b.n").replace("= n", "= b.n"),
        ),
    ],
)
def test_a_definition_may_come_before_or_after_in_any_fence(grader, definition, design):
    for first, second in ((definition, design), (design, definition)):
        for reply in (fence(first) + "And:\n" + fence(second), fence(f"[BEGIN]\n{first}\n{second}\n[DONE]")):
            verdict = grader.grade(PROBLEM, reply)
            assert verdict.passed, (reply, verdict.feedback)


@pytest.mark.parametrize(
    "reply",
    [
        fence(f"// types.svh\n{TYPE}") + fence(f'`include "types.svh"\n{TYPED}'),
        fence(f"`define ONE 1\n{PACKAGE}") + fence(RIGHT.replace("1;", "`ONE;")),
        fence(f"{TYPE}\nmodule h(input nibble a, output nibble y); assign y = a + 1; endmodule")
        + fence(f"{TYPE}\n{HEAD} h u(a, y); endmodule"),
        fence(TYPE.replace("3", "1")) + "No, four bits:\n" + fence(TYPE) + fence(TYPED),
        fence(f"{HEAD} localparam W = 1, S = W; assign y = a + S; endmodule") + fence("localparam S = W;"),
        fence(f"{HEAD}\nassign y = a + 1 + (a\n>> 4);\nendmodule"),
        fence(
            f"{HEAD}\nlocalparam DONE = 0; wire [3:0] m [1]; assign m[DONE] = a + 1, y = m[DONE];\nendmodule\n[DONE]"
        ),
        f"```verilog\n{WRONG}\n{fence(RIGHT)}",
        f"```verilog\n{RIGHT}\n{HEAD}\n  assign y =",
        fence(TYPED.replace("nibble", "wire [3:0]"))
        + fence(f"{HEAD}\n  wire [3:0] n; assign n = a; // ...\nendmodule"),
    ],
)
def test_pieces_in_several_places_make_one_design(grader, reply):
    verdict = grader.grade(PROBLEM, reply)
    assert verdict.passed, verdict.feedback


@pytest.mark.parametrize(
    "reply",
    [
        fence(RIGHT) + fence(RIGHT.replace("1;", "1")),
        fence(f"{RIGHT}\nassign y = 0;\nendmodule"),
        fence(f"typedef logic [3:0 nibble;\n{RIGHT}"),
        fence(RIGHT.replace("endmodule", "[DONE]\nendmodule")),
        fence(RIGHT.replace("endmodule", "module h; endmodule")),
        fence(SKELETONS[0]),
        {DESIGN: f"[BEGIN]\n{RIGHT}"},
    ],
)
def test_a_syntax_error_in_the_design_is_still_one(reply):
    assert words(reply) == "compile_error"


@pytest.mark.parametrize("tag", ["think", "thinking"])
def test_unfinished_reasoning_is_no_answer(tag):
    assert words(f"<{tag}>I end with `</{tag}>`.\n{fence(RIGHT)}") == "no_code"


def test_a_body_may_stand_between_markers():
    scope = admission_scope(Problem("inc", "", CheckKind.TRACE, "inc", header=HEAD))
    body = f"[BEGIN]\n{RIGHT.removeprefix(HEAD)}\n[DONE]"
    assert words(body, scope) == words(fence(body), scope) == words(f"Sure.\n{body}", scope) == words(RIGHT)


TESTBENCH = """
package score; integer wrong = 0; endpackage
module golden(input [3:0] a, output [3:0] y); assign y = a + 1; endmodule
module tb;
  logic [3:0] a = 3; wire [3:0] y, want;
  golden model(a, want); inc dut(a, y);
  initial #1 if (y === want) $display("PASS"); else $display("FAIL");
endmodule
"""


HELPER = f"module @(input [3:0] @, output [3:0] y); assign y = @ + 1; endmodule : @\n{HEAD} @ u(.@(a), .y); endmodule"
OWN_PACKAGE = f"package @; localparam UP = 1; endpackage\n{RIGHT.replace('1;', '@::UP;')}"


@pytest.mark.parametrize(
    ("design", "name"), [(HELPER, "tb"), (HELPER, "golden"), (OWN_PACKAGE, "score"), (OWN_PACKAGE, "tb")]
)
def test_a_helper_may_share_its_name_with_a_part_of_the_test(grader, design, name):
    problem = problem_from({"id": "b", "prompt": "", "testbench": TESTBENCH})
    verdict = grader.grade(problem, fence(design.replace("@", name)))
    assert verdict.passed, verdict.feedback
    assert grader.grade(problem, fence(design.replace("@", name).replace("+", "-"))).status == "mismatch"
