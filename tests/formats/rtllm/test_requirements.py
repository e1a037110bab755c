import json
import re
import shutil
from pathlib import Path

import pytest

from rtlgym.formats.problems import read_problems
from rtlgym.grading.settings import GraderSettings
from rtlgym.problem import DESIGN
from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.renaming import rename_units
from rtlgym.verilog.syntax import Source

ACTIVE_HIGH = ("rst", "reset", "RST", "Rst")


def ports_of(problem):
    return elaborate_ports(Source(problem.reference[DESIGN]), problem.top)


def ignoring(problem, ignored, level):
    """The reference with one input stuck at `level`. A reset works once, as starting values would."""
    reference, ports = problem.reference[DESIGN], ports_of(problem)
    parameters = dict(re.findall(r"\b(N|Q|WIDTH|DEPTH|NUM_DIV|PERIOD|size)\s*=\s*(\d+)", reference))
    parameters = {name: value for name, value in parameters.items() if f".{name}(" in (problem.second_testbench or "")}
    stuck, logic = f"'{level}", ""
    if ignored and re.search("rst|reset", ignored, re.IGNORECASE):
        active = int(ignored in ACTIVE_HIGH and problem.id != "instr_reg")
        logic = f"reg seen = 0, used = 0; always @({ignored}) if ({ignored} === {active}) seen = 1; else used = seen;"
        logic += f" initial #0 seen = {ignored} === {active};"
        stuck = f"used ? 1'b{1 - active} : {ignored}"
    declared = ", ".join(f"{name} = {value}" for name, value in parameters.items())
    passed = ", ".join(f".{name}({name})" for name in parameters)
    # Ports take their widths from the reference's own declarations, which may use its parameters.
    found = [re.search(rf"(\[[^]]*\])\s*{port.name}\b", reference) if parameters else None for port in ports]
    listed = [f"{p.direction} {width[1]} {p.name}" if width else str(p) for p, width in zip(ports, found, strict=True)]
    connections = ", ".join(f".{port.name}({stuck if port.name == ignored else port.name})" for port in ports)
    return (
        f"{rename_units(reference, {problem.top: 'core'})}\n"
        f"module {problem.top} {f'#(parameter {declared})' if declared else ''} ({', '.join(listed)});\n"
        f"{logic} core {f'#({passed})' if passed else ''} inner ({connections});\nendmodule"
    )


@pytest.mark.slow
def test_no_design_that_ignores_an_input_passes(grader, problems):
    tried = [
        (name, port.name)
        for name, problem in problems.items()
        for port in ports_of(problem)
        # The description has no `res_ready`.
        if port.direction == "input" and port.name != "res_ready"
    ]
    tried += [(name, None) for name in problems]
    verdicts = grader.grade_many((problems[name], ignoring(problems[name], port, 1)) for name, port in tried)
    assert [pair for pair, verdict in zip(tried, verdicts, strict=True) if verdict.passed != (pair[1] is None)] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["RAM", "multi_pipe_4bit", "pulse_detect"])
def test_a_check_of_the_asynchronous_reset_needs_no_x(grader, problems, name):
    problem, two_states = problems[name], grader.with_settings(GraderSettings(simulator="verilator"))
    assert two_states.grade(problem, problem.reference[DESIGN]).passed


def test_the_shared_cases_hold(data, grader, problems):
    rows = map(json.loads, (data / "cases" / "answers.jsonl").read_text().splitlines())
    cases = [row for row in rows if row["set"] == "rtllm"]
    assert cases
    for case in cases:
        problem = problems[case["id"]]
        if not (case["or_unusable"] and problem.prompt_fault):
            assert grader.grade(problem, case["completion"]).passed == case["expect"], case["case"]


def test_every_design_is_tested_further_and_each_fault_is_documented(problems):
    docs = (Path(__file__).parents[3] / "docs" / "rtllm.md").read_text()
    for name, problem in problems.items():
        assert problem.exact_outputs or problem.second_testbench, name
        assert problem.port_widths.items() <= {port.name: port.width for port in ports_of(problem)}.items(), name
        assert bool(problem.prompt_fault) == (f"| `{name}` |" in docs.partition("## Left out of training")[2]), name


def test_another_description_gets_only_the_repairs_that_suit_any(data, tmp_path):
    folder = shutil.copytree(next((data / "rtllm").glob("*/*/edge_detect")), tmp_path / "edge_detect")
    description = folder / "design_description.txt"
    description.chmod(0o600)
    text = description.read_text()
    description.write_text(text.replace("\n", "\n\n"), encoding="utf-8-sig", newline="\r\n")
    [same] = read_problems(folder)
    assert (same.repairs, bool(same.second_testbench)) == (("no-race", "exact-outputs"), True)
    description.write_text(text.replace("next clock", "same clock"))
    [other] = read_problems(folder)
    assert (other.repairs, other.second_testbench, other.port_widths) == (("no-race",), None, {})


def test_the_official_test_has_only_the_repair_without_which_it_does_not_compile(problems):
    repaired = {name: problem.official.repairs for name, problem in problems.items() if problem.official.repairs}
    assert repaired == {"ring_counter": ("array-literal",)}
    assert set(problems["alu"].official.files) == {"testbench.v", "reference.dat"}


def test_a_port_must_have_its_width_at_other_parameter_values(grader, problems):
    problem = problems["fixed_point_adder"]
    wide = re.sub(r"output \[N-1:0\] c", "output [63:0] c", problem.reference[DESIGN])
    assert "c has the wrong width" in grader.grade(problem, wide).feedback
