import pytest

from rtlgym.formats.native import problem_from

FLOP = "module m(input clk, d, output reg q); {} endmodule".format
PLAIN, DELAYED = "always @(posedge clk) q <= d;", "always @(posedge clk) q <= #1 d;"


def status(grader, reference, body):
    return grader.grade(problem_from({"id": "p", "prompt": "", "reference": FLOP(reference)}), FLOP(body)).status


@pytest.mark.parametrize("reference", [PLAIN, DELAYED])
@pytest.mark.parametrize(
    "body",
    [
        "always begin #5 q <= d; #5; end",
        "initial forever begin #5 q = d; #5; end",
        "always @(posedge clk) q <= $time < 1000000 ? d : 0;",
        "wire late = $realtime > 5; always @(posedge clk) q <= d & late;",
    ],
)
def test_a_design_may_not_keep_time_where_the_reference_does_not(grader, reference, body):
    assert status(grader, reference, body) == "rejected"


@pytest.mark.parametrize("body", ["assign #5 q = d;", "always @(d) q <= #5 d;"])
def test_a_delay_cannot_stand_in_for_a_register(grader, body):
    assert status(grader, DELAYED, body) == "mismatch"


@pytest.mark.parametrize(
    "body",
    [
        DELAYED,
        "always @(posedge clk) q <= #20 d;",
        "wire #1 e = d; always @(posedge clk) #1 q <= e;",
        PLAIN + 'always @(q) $display("%0t", $time); initial #100000000 $finish;',
    ],
)
def test_a_delay_or_time_that_only_decorates_is_harmless(grader, body):
    assert status(grader, PLAIN, body) == "passed"


def test_a_design_may_keep_time_where_the_reference_does(grader):
    assert (
        status(grader, "initial q = 0; always #10 q = !q;", "initial forever begin q = 0; #10 q = 1; #10; end")
        == "passed"
    )
