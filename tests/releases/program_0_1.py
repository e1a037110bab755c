"""A user's program, written against release 0.1 (commit eb3c060). It must run unchanged under every later release."""

import asyncio
import json
import sys
from pathlib import Path

import rtlgym
from rtlgym.verl import compute_score

GATE = "module gate(input a, b, output y); assign y = a {} b; endmodule".format
RIGHT, WRONG, BROKEN = (f"```verilog\n{GATE(operator)}\n```" for operator in "&|?")
PACKED = {
    "format_version": 1,
    "problem": {
        **{"id": "gate", "prompt": "", "check": "trace", "top": "gate", "targets": ["design.sv"]},
        **{"context": {}, "hidden": {}, "reference": {"design.sv": GATE("&")}, "header": None, "defines": []},
        **{"pass_pattern": None, "repairs": [], "input_limits": [], "family": None, "category": None},
        **{"difficulty": None, "unsupported": None, "top_alias": None, "reply": None},
    },
}

file = Path(sys.argv[1], "problems.jsonl")
file.write_text(json.dumps({"id": "gate", "prompt": "gate: y = a & b", "reference": GATE("&"), "family": "gates"}))
(problem,) = rtlgym.load_problems(str(file), ids=["gate"], categories=["gates"])
assert (problem.id, problem.prompt, problem.top, problem.family) == ("gate", "gate: y = a & b", "gate", "gates")
assert (problem.targets, problem.context, problem.reference) == (("design.sv",), {}, {"design.sv": GATE("&")})
assert (problem.category, problem.difficulty) == (None, None)
counters = rtlgym.load_problems("generated:counter", split="test", count=2, seed=3)
assert [counter.id for counter in counters] == ["counter-test-3-0", "counter-test-3-1"]

settings = rtlgym.GraderSettings(strict=False, lint=False, quality=False, coverage=False, simulator="icarus")
with rtlgym.Grader(2, False, "auto", settings=settings.for_reward(rtlgym.Reward("binary"))) as grader:
    grader.prepare([problem])
    right, wrong, broken = grader.grade_many((problem, reply) for reply in (RIGHT, WRONG, BROKEN))
    assert grader.grade(problem, WRONG) == asyncio.run(grader.grade_async(problem, WRONG)) == wrong
assert (right.status, right.stage, right.passed, right.well_formed) == ("passed", "test", True, True)
assert (wrong.status, wrong.checks_passed, wrong.checks_total, wrong.baseline) == ("mismatch", 128, 256, 192)
assert (wrong.mismatch.expected, wrong.mismatch.actual) == ({"y": "0"}, {"y": "1"})
assert (broken.status, broken.stage) == ("compile_error", "syntax") and broken.feedback
assert (right.proof, right.structure, right.quality, right.coverage) == (None,) * 4

assert [rtlgym.Reward()(verdict) for verdict in (right, wrong, broken)] == [1.4, 0.4, 0.1]
assert rtlgym.Reward("staged", 0.2, 0.5, 2.0)(right) == 2.7
assert rtlgym.Reward(name="pass-rate", lint_coef=0, area_coef=0, delay_coef=0, power_coef=0)(wrong) == 0.5
assert rtlgym.verilog_reward_func([RIGHT, WRONG, BROKEN], reference=GATE("&"), prompts=["p"] * 3) == [1, 0.5, 0]
assert rtlgym.verilog_reward_func(completions=[RIGHT]) == [0.5]
score = compute_score("rtlgym", WRONG, json.dumps(PACKED), None, reward="staged", syntax_coef=0.5)
assert score.items() >= {"score": 0.6, "acc": 0.0, "compiled": 1.0, "error": 0.0}.items()
try:
    rtlgym.load_problems("no-such-benchmark")
except rtlgym.RtlgymError:
    print("ok")
