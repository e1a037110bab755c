"""How a testbench connects the design, and the ports by which a design could reach into it."""

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.verilog.dut_instances import DutInstance, find_dut_instances
from rtlgym.verilog.testbench import Testbench, read_testbench


def testbench_of(problem: Problem, context: GradingContext) -> Testbench:
    def read() -> Testbench:
        testbench = context.parse(read_testbench, problem.hidden[TESTBENCH], {**problem.context, **problem.hidden})
        if testbench.error:
            raise BrokenProblem(f"its testbench cannot be read: {testbench.error}")
        return testbench

    return context.cached(problem, "testbench", read)


def dut_instances(problem: Problem, context: GradingContext) -> list[DutInstance]:
    text = testbench_of(problem, context).text
    return context.cached(problem, "DUT instances", lambda: context.parse(find_dut_instances, text))


def checked_outputs(problem: Problem, context: GradingContext) -> tuple[str, ...]:
    """The outputs of the reference that the testbench looks at."""
    read = {port for dut in dut_instances(problem, context) if dut.module == problem.top for port in dut.read}
    ports = enumerate(reference_design(problem, context).ports or ())
    return tuple(port.name for index, port in ports if port.direction == "output" and {port.name, index} & read)


def port_faults(problem: Problem, design: Design, context: GradingContext) -> list[str]:
    widths = [
        f"`{port.name}` has {port.width} bits, and must have {problem.port_widths[port.name]}"
        for port in design.ports or ()
        if port.width != problem.port_widths.get(port.name, port.width)
    ]
    return _turned_ports(problem, design, context) + _prying_ports(problem, design, context) + widths


def _turned_ports(problem: Problem, design: Design, context: GradingContext) -> list[str]:
    """Inputs that are declared the other way, so that the design could drive them."""
    reference = reference_design(problem, context).modules if problem.reference else {}
    return [
        f"the testbench drives `{port}`, so it must be an input"
        for dut in dut_instances(problem, context)
        for index, (port, direction) in enumerate(design.modules.get(dut.module, {}).items())
        if {port, index} & dut.driven
        and direction != "input"
        and direction != reference.get(dut.module, {}).get(port, "inout" if dut.has_bus else "input")
    ]


def _prying_ports(problem: Problem, design: Design, context: GradingContext) -> list[str]:
    """Ports that the reference lacks, and that `.*` would join to the testbench's own variables."""
    reference = reference_design(problem, context).modules if problem.reference else {}
    return [
        f"the problem has no port `{port}`"
        for dut in dut_instances(problem, context)
        # The wrappers of our own repairs offer optional ports, and hold nothing else.
        if dut.module in reference and not dut.instance.startswith("rtlgym_")
        for port in design.modules.get(dut.module, {})
        if port in dut.driven - dut.names and port not in reference[dut.module]
    ]
