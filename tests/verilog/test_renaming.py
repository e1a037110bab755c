from rtlgym.verilog.renaming import rename_units

TEXT = """
package @p; typedef logic t; localparam p = 1; endpackage : @p
interface @bus; logic bus; modport side(input bus); endinterface : @bus
primitive @u(output o, input u); table 0 : 1; 1 : 0; endtable endprimitive : @u
module @tb import @p::*; (input tb, @bus a, @bus.side b); // tb, é
  @p::t p = @p::p;
  initial $display("tb", a.bus);
endmodule : @tb
module @own; wire w, v = @own.w; endmodule
module top(input tb);
  @bus bus();
  @tb #() first(.tb(tb), .a(bus), .b(bus.side));
  @u (o, tb);
endmodule
"""


def test_a_unit_is_renamed_and_a_signal_of_the_same_name_is_not():
    names = {name: f"new_{name}" for name in ("p", "bus", "u", "tb", "own")}
    assert rename_units(TEXT.replace("@", ""), names) == TEXT.replace("@", "new_")
