"""Warm workers give a fresh run's verdicts, and keep one job from the next."""

import re
import tempfile
import uuid
from pathlib import Path

import psutil
import pytest

from rtlgym.grading.grader import Grader
from rtlgym.tools.sandbox import Sandbox, sandbox_fault

pytestmark = pytest.mark.skipif(bool(sandbox_fault("landlock")), reason="warm workers need Landlock")

IS_WARM = "import sys; assert 'rtlgym_inside.server' in sys.modules"
STATE = """
import builtins, os, random, resource
files = [name for folder in ("/code", "/src", "/rundir", os.environ["HOME"]) for name in os.listdir(folder)]
state = (sorted(files), hasattr(builtins, "mark"), hasattr(cocotb, "mark"), os.environ.get("MARK"), random.random())
assert False, (state, resource.getrlimit(resource.RLIMIT_NOFILE), os.get_blocking(1), os.umask(0))
"""
MEDDLING = """
import builtins, cocotb, os, pytest, resource, signal
builtins.mark = cocotb.mark = os.environ["MARK"] = "left"
for folder in ("/code", "/src", "/rundir", os.environ["HOME"]):
    open(f"{folder}/conftest.py", "w").write("mark = 1")
os.umask(0o011), os.set_blocking(1, False)
for attempt in (
    lambda: os.kill(SERVER, signal.SIGCONT),
    lambda: os.setpriority(os.PRIO_PROCESS, SERVER, 5),
    lambda: resource.prlimit(SERVER, resource.RLIMIT_NOFILE, (99, 99)),
    lambda: open("/proc/SERVER/mem", "r+b"),
    lambda: os.readlink("/proc/SERVER/fd/0"),
    lambda: os.write(0, b"0 0 0"),
):
    with pytest.raises(OSError):
        attempt()
"""


@pytest.fixture
def own(either_grader):
    """A grader of this test's own, and a function that gives its server's process."""
    others = set(psutil.Process().children(recursive=True))

    def server():
        ours = set(psutil.Process().children(recursive=True)) - others
        (found,) = (process for process in ours if process.name() == "vvp")
        return found

    with Grader(jobs=1, cache=False, sandbox=either_grader.context.sandbox.name) as grader:
        yield grader, server


def test_one_job_cannot_affect_the_next(own, inc):
    (grader, server), reply = own, inc.reply(inc.right)
    before, first = grader.grade(inc.problem(STATE), reply), server()
    assert "runner.py" in before.feedback
    pid = re.search(r"NSpid:.*\s(\d+)\n", Path(f"/proc/{first.pid}/status").read_text())[1]
    meddling = MEDDLING.replace("SERVER", pid)
    verdict = grader.grade(inc.problem(meddling, IS_WARM, files={"src/runner.py": inc.runner + meddling}), reply)
    assert verdict.passed, verdict
    assert grader.grade(inc.problem(STATE), reply) == before
    assert server() == first


def test_a_job_that_leaves_a_process_ends_its_worker(own, inc):
    (grader, server), mark = own, str(uuid.uuid4())
    assert grader.grade(inc.problem(IS_WARM), inc.reply("")).passed
    first = server()
    problem = inc.problem(commands=[f"sh -c 'sh -c \"sleep 500; : {mark}\" &'", inc.pytest])
    assert grader.grade(problem, inc.reply(inc.right)).passed
    assert grader.grade(inc.problem(IS_WARM), inc.reply("")).passed
    assert server() != first
    assert not [process for process in psutil.process_iter(["cmdline"]) if mark in str(process.info["cmdline"])]


def test_a_worker_that_is_killed_costs_no_verdict(own, inc):
    grader, server = own
    assert grader.grade(inc.problem(), inc.reply(inc.right)).passed
    server().kill()
    assert grader.grade(inc.problem(), inc.reply(inc.right)).passed


def test_what_a_worker_cannot_stand_in_for_starts_afresh(grader, inc):
    resolving = inc.problem("assert int(dut.y.value) == 0", environment={"COCOTB_RESOLVE_X": "ZEROS"})
    shadowing = inc.problem("import readline; assert readline.ours", files={"src/readline.py": "ours = 1"})
    assert grader.grade(resolving, inc.reply("")).passed
    shadowed = grader.grade(shadowing, inc.reply(""))
    assert shadowed.passed, shadowed


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["cocotb", "cocotb_tools"])
def test_warm_and_fresh_verdicts_are_equal(inc, monkeypatch, runner):
    problem = inc.problem(
        "import random; await check(dut, random.randrange(16))",
        "await check(dut, int(cocotb.plusargs['last']))",
        files={"src/runner.py": inc.runner.replace("cocotb_tools", runner)},
    )
    bodies = (inc.right, inc.wrong, "assign y = 'x;", "assign y = z;", f"{inc.right} initial #1 $finish;")
    verdicts = {}
    for warm in "01":
        monkeypatch.setenv("RTLGYM_WARM", warm)
        with Grader(jobs=1, cache=False) as grader:
            assert grader.grade(inc.problem(IS_WARM), inc.reply("")).passed == (warm == "1")
            verdicts[warm] = [grader.grade(problem, inc.reply(body)) for body in bodies]
    assert verdicts["0"] == verdicts["1"]


def test_a_tool_that_lives_under_tmp_is_still_there_for_the_next_job(inc, either_grader, monkeypatch):
    job = Sandbox.job
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        Path(home, "tool").write_text("here")
        monkeypatch.setattr(Sandbox, "job", lambda self, tools=(), *rest: job(self, (*tools, Path(home)), *rest))
        problem = inc.problem(f"{IS_WARM}; assert open('{home}/tool').read() == 'here'")
        with Grader(1, False, either_grader.context.sandbox.name) as grader:
            assert [grader.grade(problem, inc.reply(inc.right)).status for _ in range(2)] == ["passed"] * 2
