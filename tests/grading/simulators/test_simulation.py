import pytest

from rtlgym.grading.admission.design import Design
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators import simulation
from rtlgym.problem import Problem
from rtlgym.tools.limits import Limits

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


@pytest.mark.parametrize("bad", ["assign y = 3;", "assign y = ;", "initial forever begin end", "initial $fatal;"])
def test_designs_in_one_sandbox_get_what_each_gets_alone(grader, bad):
    second = "module second(input [3:0] a, output [3:0] y); assign y = a; endmodule\n"
    designs = [
        Design({"design.sv": f"module first(input [3:0] a, output [3:0] y); {body} endmodule\n{second}"})
        for body in ("assign y = 1;", "assign y = 2;", bad, "assign y = 4;")
    ]
    rest = grader.context, simulation.Test(BOTH, ["both"], {}, ["out.txt"]), Limits(cpu_seconds=0.3)

    def outcomes(runs):
        return [run.written["out.txt"] if isinstance(run, simulation.Run) else run.status for run in runs]

    together = grader.submit(lambda: outcomes(simulation.simulate_each(Problem("", ""), designs, *rest)))
    alone = grader.submit(lambda: outcomes(simulation.simulate(Problem("", ""), one, *rest) for one in designs))
    assert together.result() == alone.result()
    assert [together.result()[at] for at in (0, 1, 3)] == [b"1 5", b"2 5", b"4 5"]
