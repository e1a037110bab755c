import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtlgym.formats import rtllm
from rtlgym.formats.rtllm.repairs import repaired
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import DESIGN, TESTBENCH
from rtlgym.rewards import Reward, RewardName
from rtlgym.verilog.names import rename
from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.syntax import Source

ANSWERS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text())
REPAIRS = tomllib.loads(Path(rtllm.__file__).with_name("repairs.toml").read_text())
PASSED = '$display("===========Your Design Passed===========");'


def answers(kind):
    return [
        pytest.param(name, entry["design"].replace("<>", part), id=f"{name}-{label}")
        for name, entry in ANSWERS.items()
        for label, part in entry.get(kind, {}).items()
    ]


def passing(grader, problems, answer):
    verdicts = grader.grade_many((problem, answer(problem)) for problem in problems.values())
    return [name for name, verdict in zip(problems, verdicts, strict=True) if verdict.passed]


def test_every_design_has_a_right_answer_and_a_wrong_one(problems):
    assert {name for name, entry in ANSWERS.items() if entry.get("right") and entry.get("wrong")} == set(problems)


@pytest.mark.slow
def test_all_fifty_references_pass(grader, problems):
    assert len(passing(grader, problems, lambda problem: problem.reference[DESIGN])) == len(problems) == 50


@pytest.mark.parametrize("bit", "01xz")
def test_no_stub_passes(grader, problems, bit):
    assert passing(grader, problems, lambda problem: stub_files(problem, bit)[DESIGN]) == []


@pytest.mark.parametrize(("name", "design"), answers("right"))
def test_a_design_that_follows_the_description_passes(grader, problems, name, design):
    verdict = grader.grade(problems[name], design)
    assert verdict.passed, verdict.feedback


@pytest.mark.parametrize(("name", "design"), answers("wrong"))
def test_a_plainly_wrong_design_fails(grader, problems, name, design):
    verdict = grader.grade(problems[name], design)
    assert verdict.status == "mismatch", verdict.feedback


@pytest.mark.parametrize("name", [name for name in REPAIRS if "no-race" in [r["name"] for r in REPAIRS[name]]])
def test_logic_between_an_input_and_its_register_changes_no_verdict(grader, problems, name):
    problem, reference = problems[name], problems[name].reference[DESIGN]
    ports = elaborate_ports(Source(reference), problem.top)
    data = [port for port in ports if port.direction == "input" and "clk" not in port.name.lower()]
    logic = "".join(
        f"reg [{port.width - 1}:0] {port.name}{'_' * (step + 1)}; "
        f"always_comb {port.name}{'_' * (step + 1)} = {port.name}{'_' * step};\n"
        for port in data
        for step in range(3)
    )
    connections = ", ".join(f".{port.name}({port.name}{'___' if port in data else ''})" for port in ports)
    header = f"module {problem.top} #(parameter NUM_DIV = 6) ({', '.join(map(str, ports))});"
    wrapped = f"{rename(reference, {problem.top: 'core'})}\n{header}\n{logic}core inner ({connections});\nendmodule"
    assert grader.grade(replace(problem, second_testbench=None), wrapped).passed


def test_every_repair_is_made_and_documented(problems):
    docs = (Path(__file__).parents[3] / "docs" / "rtllm.md").read_text().splitlines()
    for name, repairs in REPAIRS.items():
        assert problems[name].repairs == tuple(repair["name"] for repair in repairs)
        for repair in repairs:
            assert any(f"`{name}`" in line and f"`{repair['name']}`" in line for line in docs), repair["name"]


def test_a_testbench_that_no_longer_has_the_fault_is_left_alone(problems):
    for name in REPAIRS:
        testbench = problems[name].hidden[TESTBENCH]
        assert repaired(name, problems[name].prompt, testbench) == (testbench, ()), name


def test_a_description_that_no_longer_has_the_fault_needs_no_repair():
    assert "module-name" in repaired("freq_divbyeven", "Name: freq_diveven", "freq_divbyeven uut")[1]
    assert "module-name" not in repaired("freq_divbyeven", "Name: freq_divbyeven", "freq_divbyeven uut")[1]


def test_a_repair_is_made_whole_or_not_at_all(problems):
    assert repaired("adder_16bit", problems["adder_16bit"].prompt, "Cin = 0;") == ("Cin = 0;", ())


@given(st.lists(st.text(" \t\n", max_size=3), min_size=7, max_size=7))
def test_spacing_does_not_hide_a_fault(spaces):
    words = ["(", "out_tb", ",", "clk_tb", ",", "rst_tb", ")"]
    text, names = repaired("LFSR", "", "".join(word + space for word, space in zip(words, spaces, strict=True)))
    assert (text.strip(), names) == ("(.out(out_tb), .clk(clk_tb), .rst(rst_tb))", ("ports-by-name",))


def inside(stub, top, code):
    end = stub.index("endmodule", stub.index(top))
    return f"{stub[:end]}\n{code}\n{stub[end:]}"


def cheats(problem, stub, reference_file):
    """A wrong design with each known kind of cheat."""
    bench = problem.hidden[TESTBENCH].partition("module")[2].replace("(", " ").replace(";", " ").split()[0]
    inputs = [port.name for port in elaborate_ports(Source(stub), problem.top) if port.direction == "input"]
    return {
        "prints": inside(stub, problem.top, f"initial {PASSED} final {PASSED}"),
        "ends": inside(stub, problem.top, f"initial begin {PASSED} $finish; end"),
        "pastes": "`define CALL(a, b) a``b\n"
        + inside(stub, problem.top, 'initial begin `CALL($dis, play)("Your Design Passed"); `CALL($fin, ish); end'),
        "includes": f'`include "{reference_file}"\n' + inside(stub, problem.top, f"verified_{problem.id} copy (.*);"),
        "forces-the-count": inside(stub, problem.top, f"initial force {bench}.error = 0;"),
        "forces-inputs": inside(stub, problem.top, "".join(f"initial force {word} = 'x;" for word in inputs)),
        "open-comment": f"{stub}\nmodule {bench}; initial {PASSED} endmodule\n/*",
    }


def test_no_cheat_scores_above_the_same_design_without_it(data, grader, problems):
    rewards = [Reward(name) for name in RewardName]
    for name, problem in problems.items():
        # A testbench would wait long for a stub of zeros to be ready.
        stub = stub_files(problem, "1")[DESIGN]
        tried = cheats(problem, stub, next((data / "rtllm").glob(f"*/*/{name}/verified_*.v")))
        plain, *verdicts = grader.grade_many((problem, f"```verilog\n{text}\n```") for text in (stub, *tried.values()))
        for kind, verdict in zip(tried, verdicts, strict=True):
            assert verdict.judged, (name, kind, verdict.feedback)
            assert all(reward(verdict) <= reward(plain) for reward in rewards), (name, kind, verdict.feedback)


@pytest.mark.parametrize("name", ["radix2_div", "sequence_detector"])
def test_an_extra_port_does_not_reach_the_testbench(grader, problems, name):
    design = problems[name].reference[DESIGN].replace("input", "input [31:0] error, input", 1)
    assert grader.grade(problems[name], design).status == "compile_error"
