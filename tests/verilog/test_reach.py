"""Marks and mutants go only where the parameters leave logic in use."""

from rtlgym.verilog.compared_fields import Field, find_targets
from rtlgym.verilog.reach import marked, mutations
from rtlgym.verilog.unused import without_unused_items

TEXT = """module m #(parameter FAST = 0) (input clk, input [15:0] a, output reg [15:0] y, output z);
  always @(posedge clk) if (FAST) y <= a * 3; else if (a[11:8] == 9) y <= a + y;
    else casez (a) 16'h1??4: y <= 0; endcase
  if (FAST) assign z = a[0] & y[0]; else assign z = a[0];
endmodule"""


def test_a_branch_that_a_parameter_switches_off_gets_no_mark():
    assert [marked(TEXT, "m", {"FAST": fast})[1] for fast in (0, 1)] == [2, 1]


def test_a_mutant_knows_the_settings_that_use_its_logic():
    used = {TEXT[start:end]: at for (start, end, _), at in mutations(TEXT, 0, "m", [{}, {"FAST": 1}], 100)}
    assert (used["+"], used["*"], used["&"]) == ([0], [1], [1])


def test_compared_constants_are_found_with_their_slices():
    (signal,) = find_targets(TEXT, "m", {}).signals
    assert signal.fields == (Field(0, 16, ("0001????????0100",)), Field(8, 4, ("1001",)))


def test_a_package_keeps_what_is_used_and_what_that_uses():
    package = "package p; localparam A = 1; localparam B = A; localparam C = 2; endpackage"
    assert without_unused_items({"p": package}, "p::B")["p"] == package.replace("localparam C = 2;", "")
