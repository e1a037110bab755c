"""The model-labelled replies in the test data, each with the verdict that it should get."""

import json

import pytest

from rtlgym.audit.usability import audit_problems
from rtlgym.problems.sources import load_problems

SETS = {
    "verilog-eval": "verilog-eval/dataset_spec-to-rtl",
    "rtllm": "rtllm",
    "native": "cases/problems.jsonl",
    "cvdp-nonagentic": "cvdp/rebuilt_v1.0.2_nonagentic_code_generation_no_commercial.jsonl",
    "cvdp-agentic": "cvdp/cvdp_v1.0.2_agentic_code_generation_no_commercial.jsonl",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SETS)
def test_each_case_gets_its_verdict_or_its_problem_is_kept_from_training(data, grader, name):
    rows = [json.loads(line) for line in (data / "cases" / "answers.jsonl").read_text().splitlines()]
    cases = [row for row in rows if row["set"] == name]
    problems = {p.id: p for p in load_problems(data / SETS[name], ids=sorted({case["id"] for case in cases}))}
    verdicts = grader.grade_many((problems[case["id"]], case["completion"]) for case in cases)
    wrong = {}
    for case, verdict in zip(cases, verdicts, strict=True):
        if not verdict.judged or verdict.passed != case["expect"]:
            [audit] = audit_problems([problems[case["id"]]], grader, mutants=0)
            if audit.usable or not case["or_unusable"]:
                wrong[case["case"]] = verdict.feedback
    assert cases and not wrong
