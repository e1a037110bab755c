"""What a harness needs that a prompt must give: names, and the values of parameters."""

from dataclasses import replace

import pytest

from rtlgym.grading.checks.harness.check import CHECK
from rtlgym.grading.checks.harness.cocotb_names import names_used_by

LIBRARY = """
async def reset(top, cycles): top.rst.value = 1; await settle(design=top)
async def settle(design): await RisingEdge(design.clk)
async def never_called(dut): dut.unused.value = 0
class Driver:
    def __init__(self, handle): self.dut = handle
    def send(self): self.dut.data.value = 1; self.send()
    def spare(self): self.dut.spare.value = 1
"""
TEST = """
import library
def local(d): return d.LIMIT.value if hasattr(d, "maybe") else d.maybe
def other(model): return model.not_a_port
@cocotb.test()
async def first(dut):
    await library.reset(dut, 2)
    library.Driver(dut).send()
    local(dut), other(Model()), dut._log, dut.y
"""


def test_the_design_is_followed_into_the_helpers_that_get_it():
    assert names_used_by({"src/library.py": LIBRARY, "src/test.py": TEST}) == {"rst", "clk", "data", "LIMIT", "y"}


@pytest.mark.parametrize(
    ("specification", "unstated"),
    [
        ("## Parameters\n- **DEPTH:**\n  The number of entries.\n- **W**: a width.", ["DEPTH"]),
        ("The RATE parameter sets it: period = (1000 * CLOCK) / RATE + 1.", ["RATE"]),
        ("## Parameters\n- **DEPTH:**\n  The number of entries, 8 unless given.", []),
        ("## Parameters\n| `DEPTH` | Entries | 4 |\n## States\n- IDLE: it waits.", []),
        ("Use a parameter SIZE.\n\nBy default, it is the smallest SIZE.", []),
        ("Use a parameter LIMIT.", []),
    ],
)
def test_a_parameter_with_no_value_is_found_unless_the_harness_sets_or_reads_it(grader, inc, specification, unstated):
    problem = replace(inc.problem("assert dut.LIMIT.value"), prompt=specification)
    assert CHECK.unstated_defaults(problem, grader.context) == unstated
