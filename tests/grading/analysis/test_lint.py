"""`--lint`"""

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.grading.settings import GraderSettings

MODULE = "module m(input clk, a, b, input [1:0] s, output logic y);\n{}\nendmodule".format


def structure(grader, body, reference="assign y = a;"):
    problem = problem_from({"id": "p", "prompt": "", "reference": MODULE(reference)})
    return grader.with_settings(GraderSettings(lint=True)).grade(problem, MODULE(body)).structure


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        ("always @* if (b) y = a;", "latch", "`y`"),
        ("always_comb if (b) y = a;", "latch", "`y`"),
        ("wire p, q; assign p = q & a, q = p | b, y = q;", "loop", "`p`"),
        ("always @(posedge clk) y <= a;\nalways @(posedge clk) y <= b;", "drivers", "`y`"),
        ("always begin\n@(posedge clk) y = a; @(posedge clk) y = b; end", "unsynthesizable", "line"),
        ("\nassign y = s;", "WIDTHTRUNC", "line 3"),
    ],
)
def test_a_flaw_is_named_with_its_signal_or_line(grader, body, kind, said):
    found = structure(grader, body)
    assert said in {flaw.kind: flaw.message for flaw in found.flaws}[kind]
    assert found.sound == kind.isupper()


@pytest.mark.parametrize(
    "body",
    [
        "always @* case (s) 0: y = a; 1: y = b; 2: y = 0; 3: y = 1; endcase",
        "wire [2:0] c; assign c = {c[1:0] & s, a}, y = c[2];",
        'always @(posedge clk) begin y <= #1 a; $display("y is %b", y); end',
    ],
)
def test_good_code_has_no_flaw(grader, body):
    assert structure(grader, body).flaws == ()


def test_a_latch_that_the_problem_asks_for_is_sound(grader):
    assert structure(grader, "always @* if (b) y = a;", reference="always @(a, b) if (b) y = a;").sound
