"""CVDP's own examples, through their real harnesses."""

import json

import pytest

from rtlgym.audit.usability import audit_problems
from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.formats.problems import read_problems


def example(data, version, kind):
    return data / "cvdp" / "examples" / f"cvdp_{version}_example_{kind}_with_solutions.jsonl"


@pytest.mark.parametrize("version", ["v1.0.1", "v1.1.0"])
def test_the_arbiter_pays_by_stage(cli, data, tmp_path, version):
    path = example(data, version, "agentic_code_generation_no_commercial")
    (problem,) = read_problems(path)
    right = reference_reply(problem)
    replies = [right, right.replace("req[3]", "req[2]"), right.replace("end", "", 1), "An arbiter grants requests."]
    answers = tmp_path / "answers.jsonl"
    answers.write_text("".join(json.dumps({"id": problem.id, "completion": reply}) + "\n" for reply in replies))
    done = cli("grade", path, answers, "--json", "--no-cache", "--jobs", 1)
    verdicts = [(line["status"], line["reward"]) for line in map(json.loads, done.stdout.splitlines())]
    assert verdicts == [("passed", 1.4), ("mismatch", 0.4), ("compile_error", 0.1), ("no_code", 0)]


def test_the_model_sees_the_arbiters_specification_and_neither_solution_nor_harness(data):
    (problem,) = read_problems(example(data, "v1.0.1", "agentic_code_generation_no_commercial"))
    (turn,) = prompt_turns(problem)
    assert problem.context["docs/specification.md"].strip() in turn.text
    assert "cocotb" not in turn.text
    assert "grant_index <= 3'd6" in problem.reference["rtl/fixed_priority_arbiter.sv"]
    assert "grant_index <= 3'd6" not in turn.text


@pytest.mark.slow
@pytest.mark.parametrize("version", ["v1.0.1", "v1.1.0"])
def test_the_lfsr_passes_its_solution_and_a_constant_so_the_audit_rules_it_out(grader, data, version):
    problems = read_problems(example(data, version, "nonagentic_code_generation_no_commercial"))
    (audit,) = audit_problems(problems, grader, mutants=0, seeds=1)
    assert (audit.reference_passes, audit.stub_passes, audit.usable) == (True, True, False)


@pytest.mark.parametrize("version", ["v1.0.1", "v1.1.0"])
@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("agentic_code_generation_commercial", "commercial tools"),
        ("nonagentic_code_generation_commercial", "commercial tools"),
        ("nonagentic_code_comprehension", "comprehension"),
    ],
)
def test_other_examples_are_unsupported_with_the_reason(grader, data, version, kind, reason):
    for problem in read_problems(example(data, version, kind)):
        verdict = grader.grade(problem, "module m; endmodule")
        assert verdict.status == "unsupported"
        assert reason in verdict.feedback
