import json
import sys
from dataclasses import replace

import pytest

from rtlgym.audit.findings import Audit
from rtlgym.audit.trials import Auditor
from rtlgym.audit.usability import audit_problems, usable_for_training
from rtlgym.errors import InputError
from rtlgym.formats.native import problem_from
from rtlgym.grading.grader import Grader
from rtlgym.problem import DESIGN, Problem

ADDER = "module add #(parameter N = 4) (input [N-1:0] a, b, output reg [N:0] y); always @* y = a + b; endmodule"
PROMPT = "Write `add`, with parameter N (4 by default): y is a + b."
OPEN = f"{PROMPT} Assume that a is never 15."
HEADER = ADDER.partition(";")[0] + ";"
RARE = ADDER.replace("a, b,", "a, b, input [15:0] key,").replace(
    "a + b", "key == 16'hbeef && a == 3 && b < 6 ? 0 : a + b"
)


def judged_by(failure, draw="{a, b} = i;", ports="", **fields):
    testbench = f"""module t; reg [3:0] a, b; wire [4:0] y; int bad; add #(.N(4)) d(.a(a), .b(b), .y(y){ports});
      initial begin for (int i = 0; i < 256; i++) begin {draw} #1 if ({failure}) bad++; end
      if (bad) $display("FAIL"); else $display("PASS"); end endmodule"""
    return problem_from({"id": "p", "prompt": PROMPT, "reference": ADDER, "testbench": testbench, **fields})


def traced(reference, prompt=PROMPT):
    return problem_from({"id": "p", "prompt": prompt, "reference": reference})


@pytest.fixture
def audit(grader):
    return lambda problem: next(audit_problems([problem], grader, mutants=8, seeds=4))


SOUND = judged_by("y !== a + b")


@pytest.mark.parametrize(
    "problem", [SOUND, traced(ADDER), judged_by("y != a + b"), judged_by("y !== a + b", "{a, b} = i % 3 * 50;")]
)
def test_a_sound_problem_has_no_findings(audit, problem):
    result = audit(problem)
    assert (result.usable, result.findings, result.reference_passes, result.stub_passes) == (True, [], True, False)
    assert result.mutants_caught == result.mutants_total > 0


@pytest.mark.parametrize(
    ("problem", "finding"),
    [
        (judged_by("y != a + b", reference=None, prompt=HEADER), "stub-passes: A stub with all-x or all-z outputs"),
        (judged_by("y !== 12", "a = 5; b = 7;", prompt=OPEN), "constant-passes"),
        (judged_by("y !== 12", "a = 5; b = 7;", reference=None, prompt=HEADER), "constant-passes"),
        (judged_by("y !== a + b", "{a, b} = i % 3 * 50;", prompt=OPEN), "table-passes: A table of the test's 3"),
        (judged_by("y !== a + b", "{a, b} = i % 3 * 50;", reference=None, prompt=HEADER), "table-passes"),
        (judged_by("y !== a + b", prompt=f"{OPEN} key", reference=RARE, ports=", .key(16'd0)"), "input-ignored"),
        (traced(ADDER, "Write `add`, with parameter N: y is a + b."), "unstated-default"),
        (replace(SOUND, prompt_fault="The prompt says to subtract."), "prompt-disagrees"),
        (judged_by("y !== a * 0", reference=ADDER.replace("a + b", "a * 0")), "stub-passes: A stub with all-0"),
        (traced(ADDER.replace("a + b", "a == 1 ? 3 : 'x")), "stub-passes"),
        (judged_by("y !== a - b"), "reference-fails"),
        (judged_by("y !== a + b", prompt="Write `add`: y is a + b."), "unnamed: The test needs N,"),
        (traced(ADDER, "Add a and b."), "unnamed: The test needs add, y,"),
        (replace(SOUND, context={DESIGN: ADDER}), "unchanged-passes"),
        (judged_by("y !== a + b || (i == 0 && $random < 0)"), "unstable"),
        (traced(ADDER.replace("a + b", "nothing")), "reference-invalid"),
        (traced(ADDER.replace("a + b", "'x")), "needs-testbench"),
        (judged_by("y !== = a"), "error"),
        (problem_from({"id": "p", "prompt": PROMPT}), "no-test"),
        (Problem("p", PROMPT, unsupported="needs Xcelium"), "unsupported: needs Xcelium"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_makes_the_problem_unusable(audit, problem, finding):
    result = audit(problem)
    assert not result.usable
    assert [found for found in result.findings if found.startswith(finding)], result.findings


def test_a_weak_test_is_reported_but_usable(audit):
    reference = ADDER.replace("y = a + b", "y = a + b + (b == 15 ? b & a | b ^ (a & b) - b : 0)")
    result = audit(judged_by("y !== a + b", draw="a = i; b = i / 16 % 15;", reference=reference))
    assert result.usable
    assert 0 < result.mutants_caught < result.mutants_total


@pytest.mark.slow
def test_coverage_names_the_lines_that_the_test_never_runs(grader):
    reference = ADDER.replace("y = a + b;", "if (b == 15)\n y = a + 15;\n else\n y = a + b;\n")
    problem = judged_by("y !== a + b", draw="a = i; b = i / 16 % 15;", reference=reference)
    row = next(audit_problems([problem], grader, mutants=0, seeds=1, coverage=True)).to_dict()
    assert row["usable"]
    assert 0 < row["coverage"]["line"] < 1
    assert [finding.partition(":")[0] for finding in row["findings"]] == ["low-coverage"]


def test_a_constant_is_no_fault_where_there_are_no_inputs(audit):
    assert audit(traced("module one(output y); assign y = 1; endmodule", "`one` drives y high.")).usable


def test_a_starting_value_that_the_prompt_omits_makes_the_problem_unusable(audit):
    toggle = "module t(input clk, output reg q = 0); always @(posedge clk) q <= ~q; endmodule"
    for prompt in ("t: q toggles with clk.", "t: q toggles with clk, and so starts the motor."):
        assert audit(traced(toggle, prompt)).reason == "initial-state"
    assert audit(traced(toggle, "t: q is initially 0, and toggles with clk.")).findings == []


def test_audits_are_cached(tmp_path, monkeypatch):
    monkeypatch.setattr("rtlgym.grading.grader.cache_folder", lambda: tmp_path)
    with Grader() as grader:
        [first] = audit_problems([SOUND], grader, mutants=2)
    monkeypatch.setattr(Auditor, "run", lambda *_: pytest.fail("the problem was audited again"))
    with Grader() as grader:
        assert list(audit_problems([replace(SOUND, id="copy")], grader, mutants=2)) == [replace(first, id="copy")]


def test_a_run_of_the_first_release_keeps_what_only_later_causes_refuse(grader):
    faulty = replace(SOUND, id="faulty", prompt_fault="The prompt says to subtract.")
    assert usable_for_training([faulty, SOUND], grader) == [SOUND]
    assert usable_for_training([faulty, SOUND], grader, first_release=True) == [faulty, SOUND]


def test_the_example_of_a_problem_that_is_left_out_gives_a_cause_and_not_a_note(grader, monkeypatch):
    audit = Audit("p", {"own-test-skipped": "A note.", "unobserved": "The cause."})
    monkeypatch.setattr(sys.modules[usable_for_training.__module__], "audit_problems", lambda *_, **__: [audit])
    with pytest.raises(InputError, match=r"For example, p: unobserved: The cause\. "):
        usable_for_training([SOUND], grader)


def test_training_leaves_out_what_is_not_usable_and_says_why(grader, capsys):
    weak = replace(judged_by("y != a + b", reference=None, prompt=HEADER), id="weak")
    assert usable_for_training([weak, SOUND], grader) == [SOUND]
    assert "1 of 2 problems that are not usable: 1 stub-passes" in capsys.readouterr().err
    with pytest.raises(InputError, match="none of the 1 problems"):
        usable_for_training([weak], grader)


@pytest.mark.parametrize(
    ("path", "usable"),
    [
        ("cvdp/examples/cvdp_v1.1.0_example_nonagentic_code_generation_no_commercial_with_solutions.jsonl", False),
        ("cvdp/examples/cvdp_v1.0.1_example_agentic_code_generation_no_commercial_with_solutions.jsonl", True),
    ],
    ids=["lfsr", "arbiter"],
)
def test_a_constant_passes_the_lfsr_example_and_not_the_arbiter(cli, data, path, usable):
    row = json.loads(cli("audit", data / path, "--json", "--mutants", 0, "--seeds", 1).stdout)
    assert (row["usable"], row["reference_passes"], row["stub_passes"]) == (usable, True, not usable), row


@pytest.mark.parametrize("default", ["4", "3'b100", "8'b0000_0100", "32'h0000_0004", "3'd4"])
def test_a_default_may_be_given_as_a_literal(audit, default):
    assert "unstated-default" not in audit(traced(ADDER, f"Write `add`, with parameter N (default {default}).")).causes


def test_a_default_may_be_given_as_a_formula(audit):
    reference = ADDER.replace("N = 4", "N = 4, parameter M = 2 * N + 1").replace("[N:0] y", "[M-1:0] y")
    prompt = "Write `add`, with parameters N (default 4) and M, which is 2 * N + 1: y has M bits and is a + b."
    assert audit(traced(reference, prompt)).causes == audit(traced(ADDER)).causes
