"""A comment above each port."""

import pytest

from rtlgym.verilog.port_comments import comment_ports

HELPER = "module helper(input p, output q); assign q = p; endmodule\n"


def test_each_port_of_the_top_gets_its_name_and_width():
    header = "module top #(parameter N = 7) (\n  input en, // é\n  input [2*N-1:0] a, b,\n  output [0:3] y\n);"
    assert comment_ports(f"{HELPER}{header} endmodule", "top") == (
        f"{HELPER}module top #(parameter N = 7) (\n"
        "  // en: 1 bit\n  input en, // é\n"
        "  // a: 14 bits\n  input [2*N-1:0] a, // b: 14 bits\n  b,\n"
        "  // y: 4 bits\n  output [0:3] y\n); endmodule"
    )


@pytest.mark.parametrize(
    "text",
    [
        "module top(input pkg::word_t a); endmodule",
        "module top(a); input [3:0] a; endmodule",
        "module top; endmodule",
        "`define WIDTH 4",
        HELPER,
    ],
)
def test_ports_that_the_header_does_not_settle_get_none(text):
    assert comment_ports(text, "top") == text
