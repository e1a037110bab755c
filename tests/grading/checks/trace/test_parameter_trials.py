import pytest

from rtlgym.formats.native import problem_from
from rtlgym.grading.checks.trace.parameter_choice import choose_parameters
from rtlgym.grading.settings import GraderSettings

SPIN = "module spin #(parameter W = 8, RIGHT = 0) (input [W-1:0] x, output [W-1:0] y); assign y = {}; endmodule".format
REFERENCE = SPIN("RIGHT ? {x[0], x[W-1:1]} : {x[W-2:0], x[W-1]}")
PROMPT = "spin rotates x into y. Its parameters are W (8) and RIGHT (0)."
PROBLEM = problem_from({"id": "p", "prompt": PROMPT, "reference": REFERENCE})


@pytest.mark.parametrize(
    ("design", "words"),
    [
        (SPIN("{x[W-2:0], x[W-1]}"), "With RIGHT=1: "),
        (SPIN("RIGHT ? {x[0], x[7:1]} : {x[6:0], x[7]}"), "With W=4: "),
        (REFERENCE.replace("[W-1:0]", "[7:0]"), "With W=4, the ports are wrong"),
        (REFERENCE.replace("parameter", "localparam"), "needs the parameter W, RIGHT"),
    ],
)
def test_a_design_that_works_only_at_the_defaults_fails(grader, design, words):
    verdict = grader.grade(PROBLEM, design)
    assert (verdict.status, words in verdict.feedback) == ("mismatch", True), verdict.feedback


def test_a_generic_design_passes(grader):
    assert grader.grade(PROBLEM, SPIN("RIGHT ? x >> 1 | x << W - 1 : x << 1 | x >> W - 1")).passed


def test_a_parameter_that_the_prompt_does_not_ask_for_is_not_needed(grader):
    problem = problem_from({"id": "p", "prompt": "spin rotates a byte x left into y.", "reference": REFERENCE})
    assert grader.grade(problem, "module spin(input [7:0] x, output [7:0] y); assign y = {x, x[7]}; endmodule").passed


@pytest.mark.slow
def test_a_proof_says_which_values_it_holds_for(grader):
    strict = grader.with_settings(GraderSettings(strict=True))
    proof = strict.grade(PROBLEM, REFERENCE).proof
    assert (proof.result, [setting["W"] for setting in proof.parameters]) == ("proved", ["8", "4", "8", "16"])
    assert "W=8, RIGHT=1" in proof.detail
    rare = strict.grade(PROBLEM, REFERENCE.replace("y = ", "y = W > 8 && x * 16'd12345 == 16'd777 ? 0 : "))
    assert (rare.status, rare.feedback[:9]) == ("mismatch", "With W=16")


@pytest.mark.parametrize(
    ("parameters", "body", "prompt", "settings"),
    [
        ("N = 8", "y = x;", "a parameter N", [{"N": 4}, {"N": 16}]),
        ("N = 8", "y = x;", "a parameter N of at least 8", [{"N": 16}]),
        ("N = 8", "y = x;", "a parameter N, from 2 to 12", [{"N": 4}]),
        ("N = 8", "y = x;", "a parameter N, a multiple of 8", [{"N": 16}]),
        ("N = 8", "y = x[7:0];", "a parameter N", []),
        ("N = 8", "y = x;", "N is the width", []),
        ("N = 8, TOP = 10", "y = x % TOP;", "a parameter TOP", [{"TOP": 8}]),
        ("N = 8, ODD = 5", "y = x % ODD;", "a parameter ODD", [{"ODD": 3}]),
        ("N = 8, FLIP = 1", "y = FLIP ? ~x : x;", "a parameter FLIP", [{"FLIP": 0}]),
        ("N = 8, MODE = 2", "y = MODE == 2 ? ~x : MODE == 5 ? x : 0;", "a parameter MODE", [{"MODE": 5}]),
        ("N = 8, HALF = N / 2", "y = x >> HALF;", "a parameter HALF", []),
        ("N = 8, IDLE = 4", "case (x) IDLE: y = 1; default: y = 0; endcase", "a parameter IDLE", []),
    ],
)
def test_other_values_are_chosen_with_caution(parameters, body, prompt, settings):
    text = f"module m #(parameter {parameters}) (input [N-1:0] x, output reg [N-1:0] y); always @* {body} endmodule\n"
    assert choose_parameters(text, "m", prompt).settings == settings


def test_a_state_in_a_modules_body_is_not_asked_for():
    text = "module m(input x, output y); parameter A = 0, B = 1; assign y = x ? A : B; endmodule\n"
    assert choose_parameters(text, "m", "It has states A and B. The default is low.").asked == {}
