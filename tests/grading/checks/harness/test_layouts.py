"""Harnesses run as they are written, each with the tools that it was written for."""

import pytest

LINT = """
import subprocess

def test_lint():
    assert subprocess.run("verilator --lint-only -Wall /src/waivers.vlt $VERILOG_SOURCES", shell=True).returncode == 0
"""
WAIVERS = '`verilator_config\nlint_off -rule UNUSEDPARAM -file "*/code/rtl/inc.sv"\n'
SYNTHESIS = """
import os, re, subprocess

def test_size():
    subprocess.run("yosys -s /src/synth.tcl -l /code/rundir/synth.log", shell=True)
    log = open("/code/rundir/synth.log").read()
    if "error" not in log.lower():
        assert int(re.findall(r"Number of cells: +(\\d+)", log)[-1]) < int(os.environ["CELLS"])
"""


def test_services_run_in_order_with_their_own_env_files_and_absolute_paths(either_grader, inc):
    problem = inc.problem(
        "assert open('/rundir/note').read() + open('/src/data.txt').read() == 'inc loud data'",
        "assert 'spec' in open('/code/docs/spec.md').read()",
        commands=["""sh -c 'pip install aes && printf "$$TOPLEVEL $$MODE " > /rundir/note'""", inc.pytest],
        files={"src/data.txt": "data", "src/.env_more": "MODE = loud # a comment"},
        context={"docs/spec.md": "spec"},
        env_file=["./src/.env", "./src/.env_more"],
    )
    assert either_grader.grade(problem, inc.reply(inc.right)).passed


def test_several_targets_are_each_written_to_their_file(grader, inc):
    env = inc.env.replace("/code/rtl/inc.sv", "/code/rtl/inc.sv /code/rtl/one.sv")
    problem = inc.problem(files={"src/.env": env}, targets=("rtl/inc.sv", "rtl/one.sv"))
    top = inc.reply("wire [3:0] n; one u(n); assign y = a + n;")
    assert grader.grade(problem, f"{top}\n```\nmodule one(output [3:0] n); assign n = 1; endmodule\n```").passed
    assert "rtl/one.sv" in grader.grade(problem, top).feedback


def test_a_harness_for_cocotb_1_runs_under_it(grader, inc):
    problem = inc.problem(
        "assert cocotb.__version__.startswith('1.')",
        "await check(dut, 5); assert dut.y[1] == 1",
        files={"src/runner.py": inc.runner.replace("cocotb_tools", "cocotb")},
    )
    assert grader.grade(problem, inc.reply(inc.right)).passed
    assert grader.grade(problem, inc.reply(inc.wrong)).checks_passed == 1


def test_a_harness_for_a_snapshot_runs_with_named_shims(grader, inc):
    problem = inc.problem(
        """
        from cocotb.clock import Clock
        from cocotb.sim_time_utils import get_sim_time
        cocotb.start_soon(Clock(dut.clk, 7, "ns").start())
        await RisingEdge(dut.clk)
        start = get_sim_time("ns")
        await RisingEdge(dut.clk)
        assert get_sim_time("ns") - start == 7
        assert dut.clk.value.to_unsigned() == 1
        """,
        """
        for signal in dut:
            if signal._type == "GPI_NET":
                signal.value = 0
        from cocotb.triggers import ReadOnly
        await ReadOnly()
        await ReadOnly()
        assert dut.y.value == dut.m[dut.a].value == 1
        """,
        files={"src/runner.py": inc.runner.replace("always=True", "always=True, defines={'ONE': None}")},
    )
    assert " ".join(problem.repairs) == (
        "moved-names bare-define odd-clock-period one-bit-vector input-nets signal-as-index read-only-twice"
    )
    body = "\n`ifdef ONE\nreg [3:0] m [0:1]; initial m[0] = 1; assign y = m[a];\n`endif"
    reply = inc.reply(body).replace("(input", "(input clk, input")
    assert grader.grade(problem, reply).passed


@pytest.mark.slow
def test_lint_is_one_more_check_which_no_comment_turns_off(either_grader, inc):
    problem = inc.problem(
        commands=[inc.pytest, "pytest /src/lint.py"], files={"src/lint.py": LINT, "src/waivers.vlt": WAIVERS}
    )
    assert either_grader.grade(problem, inc.reply(inc.right)).checks_passed == 3
    verdict = either_grader.grade(problem, inc.reply(f"{inc.right}\n/* verilator lint_off UNUSED */ wire idle;"))
    assert (verdict.status, verdict.checks_passed, verdict.checks_total) == ("mismatch", 2, 3)
    assert "idle" in verdict.feedback


@pytest.mark.slow
def test_synthesis_must_succeed_and_beat_the_threshold(grader, inc):
    large = "assign y = a * a - (a - 4'd1) * (a + 4'd1) + a;"
    problem = inc.problem(
        commands=[inc.pytest, "pytest /src/synth.py"],
        files={
            "src/synth.py": SYNTHESIS,
            "src/synth.tcl": "read_verilog -sv /code/rtl/*.sv\nsynth -noabc -top inc",
            "src/.env": f"{inc.env}CELLS = 20",
        },
        context={"rtl/inc.sv": f"{inc.head} {large} endmodule"},
    )
    assert grader.grade(problem, inc.reply(inc.right)).passed
    for body in (large, f"{large} (* keep *) wire error = a[0];", f"{large} string refused;"):
        verdict = grader.grade(problem, inc.reply(body))
        assert (verdict.status, verdict.checks_passed, verdict.checks_total) == ("mismatch", 2, 3)
