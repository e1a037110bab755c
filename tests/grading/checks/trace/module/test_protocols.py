"""Channels are driven by their rules, and only what those fix is compared."""

import pytest

from rtlgym.grading.settings import GraderSettings

PORTS = """module m(input clk, rst, s_valid, output s_ready, input [7:0] s_data,
    output reg m_valid, input m_ready, output reg [7:0] m_data);"""
STAGE = f"""{PORTS} assign s_ready = !m_valid || m_ready;
always @(posedge clk) begin if (s_ready) {{m_valid, m_data}} <= {{s_valid, s_data + 8'd1}}; if (rst) m_valid <= 0; end
endmodule"""
QUIET = STAGE.replace("s_data + 8'd1", "s_valid ? s_data + 8'd1 : 8'd0")
HALF_RATE = STAGE.replace(" || m_ready;", ";").replace("8'd1};", "8'd1}; else if (m_ready) m_valid <= 0;")
# It takes a request a cycle after it sees it, and so counts on the request staying as it is.
LATE = f"""{PORTS} reg seen; reg [7:0] early; assign s_ready = seen;
always @(posedge clk) begin
  seen <= !rst && s_valid && !seen; early <= s_data; m_valid <= !rst && seen && s_valid; m_data <= s_data;
end endmodule"""
WISHBONE = """module m(input clk, rst, cyc, stb, we, input [7:0] dat_i,
    output reg ack, output stall, output reg [7:0] dat_o);
reg [7:0] word; assign stall = 0;
always @(posedge clk) begin
  ack <= !rst && cyc && stb; dat_o <= word;
  if (rst) word <= 0; else if (cyc && stb && we) word <= dat_i;
end endmodule"""
MASTER = """module m(input clk, rst, go, output reg arvalid, input arready, rvalid,
    output rready, output reg [3:0] count);
reg open; assign rready = 1;
always @(posedge clk) if (rst) {arvalid, open, count} <= 0; else begin
  if (go && !open) {arvalid, open} <= 3;
  if (arvalid && arready) arvalid <= 0;
  if (rvalid && open) {open, count} <= {1'b0, count + 4'd1};
end endmodule"""


def test_payload_counts_only_while_it_is_valid_unless_the_settings_say_exact(module, statuses):
    assert statuses(module(STAGE), QUIET, STAGE.replace("+", "-"), HALF_RATE) == ["passed", "mismatch", "mismatch"]
    assert statuses(module(STAGE, 'compare = "exact"'), QUIET) == ["mismatch"]


def test_an_offer_stays_as_it_is_until_it_is_taken(module, statuses):
    trusting = LATE.replace("seen && s_valid; m_data <= s_data", "seen; m_data <= early")
    assert statuses(module(LATE), trusting) == ["passed"]


def test_wishbone_strobes_within_a_cycle_and_read_data_counts_only_in_reads(module, statuses):
    answers = (WISHBONE.replace("cyc && ", ""), WISHBONE.replace("o <= word", "o <= we ? 0 : word"))
    assert statuses(module(WISHBONE), *answers, WISHBONE.replace("o <= word", "o <= 0")) == [
        *["passed"] * 2,
        "mismatch",
    ]


def test_an_axi_response_comes_only_after_its_request(module, statuses):
    answers = (MASTER.replace("rvalid && open", "rvalid"), MASTER.replace("rvalid && open", "open"))
    assert statuses(module(MASTER), *answers) == ["passed", "mismatch"]


def test_transactions_are_compared_in_order_whatever_their_latency(module, statuses):
    problem = module(STAGE, 'compare = "transactions"')
    assert "in order, whatever their latency" in problem.prompt
    drops, silent = STAGE.replace("!m_valid || m_ready", "1"), STAGE.replace("if (rst) m_valid", "m_valid")
    assert statuses(problem, HALF_RATE, STAGE.replace("+", "-"), drops, silent) == ["passed", *["mismatch"] * 3]


@pytest.mark.slow
def test_a_proof_leaves_open_what_the_test_does(module, grader):
    strict = grader.with_settings(GraderSettings(strict=True))
    assert strict.grade(module(STAGE), QUIET).proof.result == "proved"
