import pytest

from rtlgym.verilog.clocks import find_roles


@pytest.mark.parametrize(
    ("block", "resets"),
    [
        ("@(posedge c, negedge r) if (!r) q <= 0; else q <= d;", {"r": 0}),
        ("@(posedge c, negedge r) q <= r ? d : 0;", {"r": 0}),
        ("@(posedge c or posedge r) q <= r ? 0 : d;", {"r": 1}),
        ("@(posedge c or negedge c) q <= c ? r : d;", {}),
        ("@(posedge c or negedge c) if (c) q <= r; else q <= d;", {}),
    ],
)
def test_an_edge_that_the_block_also_tests_is_a_reset(block, resets):
    roles = find_roles(f"module m(input c, r, d, output reg q); always {block} endmodule", "m")
    assert (roles.clocks, roles.resets) == (["c"], resets)
