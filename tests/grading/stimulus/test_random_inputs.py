"""Kinds of bug that uniform random inputs would miss."""

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.verilog.clocks import find_roles

DIVIDER = """module m #(parameter HZ = 50_000, BAUD = 12, localparam LAST = HZ / BAUD - 1)
  (input clk, rst, en, output tick);
  reg [15:0] n; assign tick = n == LAST;
  always @(posedge clk) if (rst) n <= 0; else if (en) n <= tick ? 0 : n + 1;
endmodule"""
TIMER = """module m(input clk, rst, output done); reg [11:0] n; assign done = n == 0;
  always @(posedge clk) if (rst) n <= 3000; else if (!done) n--;
endmodule"""
KEYS = "module m(input [31:0] a, b, output y); assign y = a == 32'hCAFE0001 && b == 32'h0BADF00D; endmodule"
TABLE = "".join(f"{key * 1237}: y = 8'd{key + 100}; " for key in range(1, 41))
DECODER = f"module m(input [15:0] a, output reg [7:0] y); always @* case (a) {TABLE} default: y = 0; endcase endmodule"
STABLE = """module m(input clk, rst, input [7:0] d, output y); reg [7:0] last; reg [19:0] same; assign y = &same;
  always @(posedge clk) begin last <= d; same <= rst ? 0 : {same, d == last}; end
endmodule"""
ENABLES = """module m(input clk, rst, a, b, c, d, e, f, output reg [7:0] q);
  always @(posedge clk) q <= !rst && &{a, b, c, d, e, f} ? q + 1 : 0;
endmodule"""


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (DIVIDER, "n == LAST", "n == LAST + 1"),
        (TIMER, "3000", "3001"),
        (KEYS, "F00D", "F00E"),
        *((DECODER, f"8'd{value};", "0;") for value in (101, 120, 140)),
        (STABLE, "&same", "0"),
        (ENABLES, "q + 1", "(q + 1) % 128"),
    ],
    ids=["divider", "timer", "two keys", "first case", "middle case", "last case", "held word", "all enables"],
)
def test_the_made_testbench_reaches_a_rare_state(grader, reference, right, wrong):
    problem = problem_from({"id": "p", "prompt": "", "reference": reference})
    assert grader.grade(problem, reference.replace(right, wrong)).status == "mismatch"


def test_only_a_counter_that_meets_a_large_constant_lengthens_the_test():
    assert [find_roles(text, "m").horizon for text in (DIVIDER, TIMER, STABLE, ENABLES)] == [4166, 3001, 1, 1]
