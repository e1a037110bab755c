"""Designs and harness code stay inside their job, under each sandbox, and leave nothing behind."""

import socket
import tempfile
import uuid
from dataclasses import replace

import psutil
import pytest

from rtlgym.grading.checks.harness import run
from rtlgym.grading.grader import Grader
from rtlgym.tools.limits import MIB

WAITS = """
from cocotb.clock import Clock
cocotb.start_soon(Clock(dut.clk, 10, "ns").start())
while dut.y.value != 9:
    await RisingEdge(dut.clk)
"""


@pytest.fixture
def confined(either_grader, tmp_path_factory, monkeypatch):
    """A grader with small caps, whose files and processes must all be gone once it is closed."""
    jobs, mark = tmp_path_factory.mktemp("jobs"), str(uuid.uuid4())
    monkeypatch.setattr(tempfile, "tempdir", str(jobs))
    monkeypatch.setitem(run.TOOL_SECONDS, "vvp", 2)
    monkeypatch.setattr(run, "SERVICE_LIMITS", replace(run.SERVICE_LIMITS, memory_bytes=512 * MIB, output_bytes=MIB))
    with Grader(jobs=1, cache=False, sandbox=either_grader.context.sandbox.name) as grader:
        grader.mark = mark
        yield grader
    left = [
        process
        for process in psutil.process_iter(["cmdline", "cwd"])
        if mark in str(process.info["cmdline"]) or str(jobs) in str(process.info)
    ]
    psutil.wait_procs(left, timeout=5)
    assert not [process for process in left if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]
    assert not list(jobs.iterdir())


@pytest.mark.parametrize(
    ("body", "cap"),
    [
        pytest.param("reg s = 0; initial while (1) s = ~s;", "CPU time", marks=pytest.mark.slow),
        ("reg [63:0] m [0:(1<<28)-1]; always @(a) m[a] = 0;", "memory"),
    ],
    ids=["hang", "memory"],
)
def test_a_design_past_a_cap_is_at_fault_and_the_next_is_graded(confined, inc, body, cap):
    verdict = confined.grade(inc.problem(), inc.reply(f"{inc.right} {body}"))
    assert (verdict.status, verdict.checks_passed) == ("resource_limit", 0)
    assert cap in verdict.feedback
    assert confined.grade(inc.problem(), inc.reply(inc.right)).passed


def test_a_flood_that_a_design_draws_from_the_test_is_its_fault(confined, inc):
    problem = inc.problem("while dut.y.value != 9:\n    print('waiting ' * 999)\n    await Timer(1, 'ns')")
    verdict = confined.grade(problem, inc.reply(f"{inc.wrong} always #1 $display(a);"))
    assert verdict.status == "resource_limit"
    assert "output" in verdict.feedback


@pytest.mark.slow
def test_a_wait_that_can_never_end_is_cut_short_and_a_long_one_is_not(grader, inc):
    def grade(body):
        return grader.grade(inc.problem(WAITS), inc.reply(body).replace("(input", "(input clk, input"))

    assert "never comes" in grade(inc.wrong).feedback
    assert grade("int n = 0; always @(posedge clk) n++; assign y = n > 80000 ? 9 : 0;").passed


def test_a_design_cannot_name_a_file_outside(confined, inc, tmp_path):
    (tmp_path / "secret").write_text("1 2 3 4 5 6 7 8 9 a b c d e f 0")
    for body in (
        f'reg [3:0] m [0:15]; initial $readmemh("{tmp_path}/secret", m); assign y = m[a];',
        f'{inc.right} initial $fclose($fopen("{tmp_path}/new", "w"));',
    ):
        assert confined.grade(inc.problem(), inc.reply(body)).status == "rejected"
    dumps = f'{inc.right} initial begin $dumpfile("{tmp_path}/new"); $dumpvars; end'
    assert confined.grade(inc.problem(), inc.reply(dumps)).passed
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]


def test_harness_code_is_confined_like_a_design(confined, inc, tmp_path, monkeypatch):
    (tmp_path / "secret").write_text("canary")
    monkeypatch.setenv("SOME_API_KEY", "canary")
    with socket.create_server(("127.0.0.1", 0)) as server:
        sample_episodes = f"""
import os, socket, subprocess, pytest
for attempt in (
    lambda: open("{tmp_path}/secret"),
    lambda: open("{tmp_path}/new", "w"),
    lambda: open(pytest.__file__, "a"),
    lambda: socket.create_connection({server.getsockname()}, 5),
):
    with pytest.raises(OSError):
        attempt()
assert "canary" not in str(os.environ)
subprocess.Popen(["setsid", "sh", "-c", "sleep 500; : {confined.mark}"], stdout=-3, stderr=-3)
"""
        files = {"src/runner.py": inc.runner + sample_episodes, "src/.env": inc.env + "LEAK = ${SOME_API_KEY}"}
        verdict = confined.grade(inc.problem(sample_episodes, files=files), inc.reply(inc.right))
    assert verdict.passed, verdict
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]
