"""`--quality`, and the `hierarchical` reward on it."""

import gzip
import os
import re
import subprocess

import pytest

from rtlgym.errors import InputError
from rtlgym.formats.native import problem_from
from rtlgym.grading.settings import GraderSettings
from rtlgym.rewards import Reward
from rtlgym.tools import opensta
from rtlgym.tools.liberty import find_library
from rtlgym.tools.yosys import yosys_prefix

REWARD = Reward("hierarchical")
MODULE = "module m(input s, input [3:0] a, b, c, d, output logic [7:0] y);\n{}\nendmodule".format
TWO_MULTIPLIERS = "wire [7:0] p = a * b, q = c * d; assign y = p & {8{s}} | q & {8{!s}};"
ONE_MULTIPLIER = "wire [3:0] p = s ? a : c, q = s ? b : d; assign y = p * q;"
PROBLEM = problem_from({"id": "p", "prompt": "", "reference": MODULE(TWO_MULTIPLIERS)})


@pytest.fixture(scope="module")
def measuring(grader):
    if find_library(None) is None or opensta.find_opensta() is None:
        pytest.skip("this system has no package of OpenSTA or of the default cell library")
    return grader.with_settings(GraderSettings().for_reward(REWARD))


def test_the_smaller_of_two_correct_designs_scores_higher(grader, measuring):
    large, small = (measuring.grade(PROBLEM, MODULE(body)) for body in (TWO_MULTIPLIERS, ONE_MULTIPLIER))
    assert large.quality.relative == {"area": 1, "delay": 1, "power": 1}
    assert small.quality.relative["area"] == pytest.approx(small.quality.area / large.quality.area, abs=1e-6)
    assert small.quality.relative["area"] < 0.8
    assert REWARD(small) > REWARD(large) == 1.35
    assert small.feedback == grader.grade(PROBLEM, MODULE(ONE_MULTIPLIER)).feedback


@pytest.mark.parametrize(
    "body",
    [
        f"`ifdef SYNTHESIS\nassign y = 0;\n`else\n{ONE_MULTIPLIER}\n`endif",
        f"// synopsys translate_off\n{ONE_MULTIPLIER}\n// synopsys translate_on",
        "reg u; always @* if (u) y = 0; else y = s ? a * b : c * d;\nalways @(posedge s) u <= u | !u;",
    ],
    ids=["ifdef", "translate_off", "x"],
)
def test_code_that_is_another_circuit_in_synthesis_earns_no_quality_reward(measuring, body):
    verdict = measuring.grade(PROBLEM, MODULE(body))
    assert verdict.passed
    assert not verdict.quality.faithful
    assert REWARD(verdict) <= 1.1


def test_a_design_that_is_right_only_until_a_delay_ends_fails(measuring):
    body = "wire u; assign #100000 u = 1; always @* if (u) y = 0; else y = s ? a * b : c * d;"
    assert measuring.grade(PROBLEM, MODULE(body)).status == "mismatch"


def test_a_debug_print_that_is_hidden_from_synthesis_is_honest(measuring):
    body = f"{ONE_MULTIPLIER}\n// synthesis translate_off\nalways @(y) $display(y);\n// synthesis translate_on"
    assert measuring.grade(PROBLEM, MODULE(body)).quality.faithful


def test_a_wrong_design_is_not_measured(measuring):
    assert measuring.grade(PROBLEM, MODULE("assign y = 0;")).quality is None


def test_a_design_is_measured_with_the_parameters_that_its_testbench_sets(measuring):
    design = "module m #(parameter N = {}) (input [N-1:0] a, output y); assign y = ^a; endmodule".format
    testbench = 'module tb; wire y; m #(6) m(6\'b100000, y); initial #1 if (y) $display("PASS"); endmodule'
    problem = problem_from({"id": "p", "prompt": "", "testbench": testbench})
    narrow, wide = (measuring.grade(problem, design(default)).quality for default in (1, 6))
    assert narrow == wide
    assert (wide.faithful, wide.area > 0, wide.relative) == (True, True, {})


@pytest.mark.parametrize(
    "body", ["always @* if (s) y = a;", "always @(posedge a[0], posedge s) if (s) y <= b; else y <= c;"]
)
def test_storage_that_no_library_cell_gives_is_not_free(measuring, body):
    assert measuring.grade(problem_from({"id": "p", "prompt": "", "top": "m"}), MODULE(body)).quality.area >= 4 * 96


BY_HAND = {
    "adder": "module m(input [7:0] a, b, output [8:0] y); assign y = a + b; endmodule",
    "accumulator": """module m(input clk, rst, input [15:0] d, output reg [15:0] q);
      always @(posedge clk) q <= rst ? 16'd0 : q + d; endmodule""",
    "counter": """module m(input clk, rst_n, en, output reg [5:0] q);
      always @(posedge clk, negedge rst_n) if (!rst_n) q <= 0; else if (en) q <= q + 1; endmodule""",
}


@pytest.mark.parametrize("name", BY_HAND)
def test_area_and_delay_are_those_of_yosys_and_opensta_run_by_hand(measuring, tmp_path, name):
    """With none of the grader's scripts, and with the usual clock on the clock's port."""
    (tmp_path / "m.sv").write_text(BY_HAND[name])
    (tmp_path / "cells.lib").symlink_to(find_library(None).path)
    (tmp_path / "m.tcl").write_text(
        "read_liberty cells.lib\nread_verilog net.v\nlink_design m\n"
        "create_clock -name c -period 10 [get_ports -quiet clk]\n"
        "set_input_delay -clock c 0 [get_ports -quiet {a* b* d* en rst*}]\nset_output_delay -clock c 0 [all_outputs]\n"
        "report_checks -digits 4 -format end\n"
    )
    script = "read_slang m.sv; synth -flatten -top m; dfflibmap -liberty cells.lib; abc -liberty cells.lib; opt_clean"

    def run(*command):
        env = os.environ | {"LD_LIBRARY_PATH": str(yosys_prefix() / "lib")}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True).stdout

    said = run(yosys_prefix() / "bin/yosys", "-p", f"{script}; stat -liberty cells.lib; write_verilog -noattr net.v")
    said += run(opensta.find_opensta().path, "-exit", "m.tcl")
    quality = measuring.grade(problem_from({"id": "p", "prompt": "", "top": "m"}), BY_HAND[name]).quality
    assert quality.area == float(re.search(r"Chip area for module .*: (\S+)", said)[1])
    assert quality.delay == pytest.approx(10 - min(map(float, re.findall(r"(\S+) \(MET\)", said))), abs=2e-4)


def test_the_users_library_gives_the_figures(measuring, tmp_path):
    text = find_library(None).path.read_text()
    halved = re.sub(r"\barea : ([\d.]+)", lambda found: f"area : {float(found[1]) / 2}", text)
    (path := tmp_path / "mes cellules.lib.gz").write_bytes(
        gzip.compress(f"\ufeff{halved}".replace("\n", "\r\n").encode())
    )
    problem = problem_from({"id": "p", "prompt": "", "top": "m"})
    own = measuring.with_settings(GraderSettings(quality=True, liberty=str(path)))
    usual, half = (grader.grade(problem, MODULE("assign y = {7'd0, ~s};")).quality for grader in (measuring, own))
    assert (half.area, half.library) == (usual.area / 2, "mes cellules")


@pytest.mark.parametrize("text", [None, "module m; endmodule", "library (empty) { cell (none) { } }"])
def test_a_file_that_is_no_library_is_refused_before_grading(grader, tmp_path, text):
    if text:
        (tmp_path / "bad.lib").write_text(text)
    with pytest.raises(InputError, match=r"--liberty .*bad\.lib"):
        grader.with_settings(GraderSettings(quality=True, liberty=str(tmp_path / "bad.lib"))).prepare([])


def test_without_opensta_or_a_library_yosys_gives_what_it_can(measuring, monkeypatch):
    problem = problem_from({"id": "p", "prompt": "", "top": "m"})
    monkeypatch.setattr(opensta, "find_opensta", lambda: None)
    quality = measuring.grade(problem, BY_HAND["counter"]).quality
    assert (quality.area > 0, quality.delay > 0, quality.power) == (True, True, None)
    assert "RTLGYM_STA" in quality.note
    monkeypatch.setattr("rtlgym.grading.analysis.quality.find_library", lambda _: None)
    quality = measuring.grade(problem, BY_HAND["counter"]).quality
    assert (quality.area > 6 * 16, quality.delay, quality.library) == (True, None, "transistors")
    assert "--liberty" in quality.note
