"""Finding channels by the names of their ports."""

import json

import pytest

from rtlgym.formats.handshakes import find_channels
from rtlgym.formats.problems import read_problems
from rtlgym.module_test import Channel


def channels(inputs, outputs):
    return find_channels(dict.fromkeys(inputs.split(), "input") | dict.fromkeys(outputs.split(), "output"))


@pytest.mark.parametrize(
    ("ready", "outputs"),
    [
        ("out_ready", "out_valid out_sum out_count level"),
        ("ready_i", "valid_o data_o usage_o"),
        ("i_ready", "o_valid o_data o_overflow"),
        ("ready_in", "valid_out data_out full"),
        ("m_axis_tready", "m_axis_tvalid m_axis_tdata status_good"),
        ("outRdy", "outVld outData busy"),
        ("link.ready", "link.valid link.data other"),
    ],
)
def test_a_channel_holds_its_payload_and_no_status(ready, outputs):
    valid, payload, *_ = outputs.split()
    assert channels(ready, outputs) == (Channel(valid, ready, (payload,)),)


def test_axi_responses_answer_their_requests_and_a_reset_is_no_payload():
    found = channels(
        "S_ARESETN S_AWVALID S_AWADDR S_WVALID S_WDATA S_BREADY S_ARVALID S_ARADDR S_RREADY",
        "S_AWREADY S_WREADY S_BVALID S_BRESP S_ARREADY S_RVALID S_RDATA",
    )
    assert {channel.valid: (channel.payload, channel.answers) for channel in found} == {
        "S_AWVALID": (("S_AWADDR",), ()),
        "S_WVALID": (("S_WDATA",), ()),
        "S_ARVALID": (("S_ARADDR",), ()),
        "S_BVALID": (("S_BRESP",), ("S_AWVALID", "S_WVALID")),
        "S_RVALID": (("S_RDATA",), ("S_ARVALID",)),
    }


def test_wishbone_is_a_request_and_its_answer():
    assert channels("wb_cyc_i wb_stb_i wb_we_i wb_dat_i", "wb_ack_o wb_stall_o wb_dat_o") == (
        Channel("wb_stb_i", "wb_stall_o", ("wb_we_i", "wb_dat_i"), True, "wb_cyc_i", write="wb_we_i"),
        Channel("wb_ack_o", None, ("wb_dat_o",), answers=("wb_stb_i",)),
    )


def test_a_flag_that_only_looks_like_one_is_no_channel():
    assert channels("in_valid in_data", "invalid data") == ()


@pytest.mark.parametrize(("compare", "asks"), [("protocol", True), ("with the baseline", False), (None, False)])
def test_a_native_row_keeps_the_exact_comparison_unless_it_asks(tmp_path, compare, asks):
    reference = "module m(input a, output y_valid, y_data); assign y_valid = a, y_data = 1; endmodule"
    (path := tmp_path / "rows.jsonl").write_text(
        json.dumps({"id": "m", "prompt": "Write m.", "reference": reference, "compare": compare})
    )
    (problem,) = read_problems(path)
    assert (bool(problem.module_test), "only while `y_valid`" in problem.prompt) == (asks, asks)
