"""The inputs that a testbench tries, and what a design answers to each. A few could be learnt by heart."""

from dataclasses import dataclass

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.testbench.port_log import port_log
from rtlgym.grading.checks.testbench.ports import dut_instances
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.verdict import Verdict
from rtlgym.verilog.ports import Port, inputs_and_outputs

FEW_VECTORS = 32


@dataclass(frozen=True)
class VectorsTried:
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    rows: list[tuple[str, str]]
    """The bits of the inputs and of the outputs, in the order of time."""

    @property
    def table(self) -> dict[str, str]:
        """The last outputs for each vector."""
        return dict(self.rows)

    @property
    def are_few(self) -> bool:
        """Half of all vectors may well be all the legal ones, as the ten digits of a nibble are."""
        return 0 < len(self.table) <= FEW_VECTORS and 2 * len(self.table) < 2 ** sum(port.width for port in self.inputs)


def vectors_tried(problem: Problem, design: Design, context: GradingContext) -> VectorsTried | None:
    """None unless the testbench has one instance of the design, whose ports are plain vectors of the usual widths."""
    ports = design.ports or ()
    inputs, outputs = map(tuple, inputs_and_outputs(ports))
    instances = [dut for dut in dut_instances(problem, context) if dut.module == problem.top]
    if len(instances) != 1 or not outputs or not all(port.width for port in ports):
        return None
    log = port_log(problem, design, context, inputs + outputs)
    width, whole = sum(port.width for port in inputs), sum(port.width for port in inputs + outputs)
    if isinstance(log, Verdict) or any(len(bits) != whole for bits in log.values()):
        return None
    rows = [(bits[:width], bits[width:]) for bits in log.values() if not bits[:width].strip("01")]
    return VectorsTried(inputs, outputs, rows)
