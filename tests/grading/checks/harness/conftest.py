"""A small CVDP row of our own: an incrementer, under a cocotb harness with two tests."""

from textwrap import dedent, indent

import pytest
import yaml

from rtlgym.formats.cvdp import problem_from
from rtlgym.grading.grader import Grader
from rtlgym.tools.sandbox import sandbox_fault

ENV = """
SIM             = icarus
VERILOG_SOURCES = /code/rtl/inc.sv
TOPLEVEL        = inc
MODULE          = checks
PYTHONPATH      = /src
"""
RUNNER = """
import os
from cocotb_tools.runner import get_runner

def test_inc():
    runner, top = get_runner(os.getenv("SIM")), os.getenv("TOPLEVEL")
    sources = os.getenv("VERILOG_SOURCES").split()
    runner.build(sources=sources, hdl_toplevel=top, parameters={"W": 4}, timescale=("1ns", "1ns"), always=True)
    runner.test(hdl_toplevel=top, test_module=os.getenv("MODULE"), plusargs=["+last=15"])
"""
PREAMBLE = """
import cocotb
from cocotb.triggers import RisingEdge, Timer

async def check(dut, a):
    dut.a.value = a
    await Timer(1, "ns")
    assert int(dut.y.value) == (int(dut.a.value) + 1) % 16
"""
TESTS = ("await check(dut, 0)", "for a in range(1, int(cocotb.plusargs['last']) + 1): await check(dut, a)")


class Inc:
    head = "module inc #(parameter W = 2) (input [3:0] a, output [3:0] y);"
    right = "assign y = a + 4'd1;"
    wrong = "assign y = 1;"
    """Passes the first test only."""
    env, runner = ENV, RUNNER
    pytest = "pytest -s -o cache_dir=/rundir/harness/.cache /src/runner.py -v"

    def problem(self, *tests, files=None, commands=None, context=None, targets=("rtl/inc.sv",), **service):
        """Each of `tests` is the body of one cocotb test. `service` adds to each service of the compose file."""
        bodies = (indent(dedent(test), "    ") for test in tests or TESTS)
        checks = "".join(f"\n@cocotb.test()\nasync def case_{n}(dut):\n{body}\n" for n, body in enumerate(bodies))
        common = {"image": "__OSS_SIM_IMAGE__", "volumes": ["./src:/src:ro"], "env_file": "./src/.env", **service}
        services = {f"step{n}": common | {"command": line} for n, line in enumerate(commands or [self.pytest])}
        harness = {"src/.env": ENV, "src/runner.py": RUNNER, "src/checks.py": PREAMBLE + checks, **(files or {})}
        return problem_from(
            {
                "id": "cvdp_copilot_inc_0001",
                "input": {"prompt": "Write inc, with a parameter W: y is a + 1.", "context": context or {}},
                "output": {"context": dict.fromkeys(targets, "")},
                "harness": {"files": {"docker-compose.yml": yaml.safe_dump({"services": services}), **harness}},
            }
        )

    def reply(self, body):
        return f"```verilog\n{self.head}\n{body}\nendmodule\n```"


@pytest.fixture(scope="session")
def inc():
    return Inc()


@pytest.fixture(scope="session", params=["bubblewrap", "landlock"])
def either_grader(request):
    if fault := sandbox_fault(request.param):
        pytest.skip(f"{request.param} does not work here: {fault}")
    with Grader(jobs=1, cache=False, sandbox=request.param) as grader:
        yield grader
