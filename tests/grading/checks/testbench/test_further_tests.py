"""With a reference, a design that only fits the testbench fails, and what the prompt leaves open stays open."""

from dataclasses import replace

import pytest

from rtlgym.formats.native import problem_from

HEAD = "module m(input clk, rst, go, input [7:0] d, output reg done, output reg [8:0] y);"
DOUBLE = f"{HEAD} always @(posedge clk) begin done <= go && !rst; y <= 2 * d; end endmodule"
SLOWER = f"""{HEAD} reg busy; reg [8:0] held;
  always @(posedge clk) begin busy <= go && !rst; held <= d + d; done <= busy && !rst; y <= busy ? held : 0; end
endmodule"""


def judged_by(check, values="i * 7", **fields):
    testbench = f"""module tb; reg clk = 0, rst = 1, go = 0; reg [7:0] d = 0; wire done; wire [8:0] y;
      m m(clk, rst, go, d, done, y); always #5 clk = !clk;
      always @(negedge clk) if (done) begin {check} end
      initial begin
        #22 rst = 0;
        for (int i = 1; i < 20; i++) begin d = {values}; go = 1; #10 go = 0; #30; end
        $display("PASS"); $finish;
      end
    endmodule"""
    return problem_from({"id": "p", "prompt": "", "reference": DOUBLE, "testbench": testbench, **fields})


EXACT = judged_by('if (y === 2 * d) $display("PASS"); else $display("FAIL");')
LOOSE = judged_by('if (y != 2 * d) $display("FAIL");')
WORDY = judged_by('if (y !== 2 * d) $display("[%0t] ERROR: y is %0d", $time, y);')


@pytest.mark.parametrize("problem", [EXACT, LOOSE, WORDY])
def test_another_latency_and_idle_value_pass(grader, problem):
    verdict = grader.grade(problem, SLOWER)
    assert verdict.passed, verdict.feedback


@pytest.mark.parametrize(
    ("problem", "design", "words"),
    [
        (EXACT, DOUBLE.replace("go && !rst", "go && !rst && d < 30"), "only 5 of its 20 checks"),
        (EXACT, DOUBLE.replace("go && !rst", "go"), "depends on the input `rst`"),
        (
            EXACT,
            DOUBLE.replace("go && !rst", "go | rst & 1'b0").replace("rst", "other"),
            "depends on the input `other`",
        ),
        (LOOSE, DOUBLE.replace("2 * d", "d == 7 ? 14 : 'x"), "x or z"),
        (LOOSE, DOUBLE.replace("2 * d", "d == 133 ? 266 : 'z"), "x or z"),
        (WORDY, DOUBLE.replace("2 * d", "3 * d"), "ERROR: y is 21"),
        (judged_by('if (y !== 2) $display("FAIL");', "1"), DOUBLE.replace("2 * d", "2"), "depends on the input `d`"),
        (replace(EXACT, exact_outputs=("done",)), SLOWER, "Beside the reference"),
        (
            replace(LOOSE, second_testbench=EXACT.hidden["testbench.sv"].replace("i * 7", "255")),
            DOUBLE.replace("2 * d", "d == 255 ? 0 : 2 * d"),
            "second testbench",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and "module" not in value else "",
)
def test_a_design_that_only_fits_the_testbench_fails(grader, problem, design, words):
    verdict = grader.grade(problem, design)
    assert (verdict.status, words in verdict.feedback) == ("mismatch", True), verdict.feedback
    assert verdict.checks_passed < verdict.checks_total


def test_a_port_must_have_the_width_that_the_problem_gives(grader):
    wide = DOUBLE.replace("[8:0] y", "[15:0] y")
    assert grader.grade(EXACT, wide).passed
    assert grader.grade(replace(EXACT, port_widths={"y": 9}), wide).stage == "ports"


def test_an_input_that_only_reaches_an_unchecked_output_may_be_ignored(grader):
    assert grader.grade(judged_by('$display("PASS");'), DOUBLE.replace("2 * d", "0")).passed


ADDER = "module add(input [7:0] a, b, output [8:0] s); assign s = {}; endmodule".format
FEW = """module tb; reg [7:0] a, b; wire [8:0] s; add add(.*);
  initial repeat (3) begin {a, b} = $random; #1 if (s === a + b) $display("PASS"); else $display("FAIL"); end
endmodule"""


@pytest.mark.parametrize(
    ("prompt", "passes"), [("s is a + b.", False), ("s is a + b. Assume that a is never 0.", True)]
)
def test_a_plain_function_with_few_vectors_is_compared_on_every_input_unless_some_are_open(grader, prompt, passes):
    problem = problem_from({"id": "p", "prompt": prompt, "reference": ADDER("a + b"), "testbench": FEW})
    assert grader.grade(problem, ADDER("a == 0 ? 0 : a + b")).passed == passes
