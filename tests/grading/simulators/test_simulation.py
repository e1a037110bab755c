import pytest

from rtlgym.grading.admission.design import Design
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators import simulation
from rtlgym.problem import Problem

BOTH = """module both; wire [3:0] x, y; first f(4'd5, x); second s(4'd5, y); integer file = $fopen("out.txt", "w");
  initial begin #1 $fwrite(file, "%0d %0d", x, y); $finish; end
endmodule
"""


@pytest.mark.parametrize("name", SimulatorName)
def test_a_simulator_takes_several_designs_in_one_run(grader, name):
    files = {
        f"{module}.sv": f"module {module}(input [3:0] a, output [3:0] y); assign y = a + {step}; endmodule\n"
        for module, step in (("first", 1), ("second", 2))
    }
    design = Design(files)
    test, context = simulation.Test(BOTH, ["both"], {}, ["out.txt"]), grader.context.with_simulator(name)
    run = grader.submit(lambda: simulation.simulate(Problem("", ""), design, context, test, simulation.UNTIMED_LIMITS))
    assert run.result().written == {"out.txt": b"6 7"}
