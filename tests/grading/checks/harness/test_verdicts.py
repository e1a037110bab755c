"""What a harness's run means: the share of tests, whose fault a failure is, and the seeds."""

import pytest

from rtlgym import Grader
from rtlgym.grading.checks.harness.run import Runner


def facts(verdict):
    return verdict.status, verdict.checks_passed, verdict.checks_total


def test_the_verdict_has_the_share_of_tests_and_the_first_failure(either_grader, inc):
    assert facts(either_grader.grade(inc.problem(), inc.reply(inc.right))) == ("passed", 2, 2)
    verdict = either_grader.grade(inc.problem(), inc.reply(inc.wrong))
    assert facts(verdict) == ("mismatch", 1, 2)
    assert "case_1 failed" in verdict.feedback


def test_an_x_that_makes_the_test_raise_is_the_designs_fault(grader, inc):
    assert facts(grader.grade(inc.problem(), inc.reply("assign y = 'x;"))) == ("mismatch", 0, 2)


@pytest.mark.parametrize(
    ("old", "new", "stage", "named"),
    [
        ("a + 4'd1", "missing", "syntax", "missing"),
        ("module inc", "module other", "ports", "inc"),
        ("#(parameter W = 2)", "", "ports", "W"),
        (" y", " z", "ports", "y"),
    ],
)
def test_a_design_that_does_not_fit_is_told_what_is_missing(grader, inc, old, new, stage, named):
    verdict = grader.grade(inc.problem(), inc.reply(inc.right).replace(old, new))
    assert (verdict.status, verdict.stage) == ("compile_error", stage)
    assert named in verdict.feedback


def test_a_failure_counts_even_where_the_harness_exits_0(grader, inc):
    problem = inc.problem(commands=[f"sh -c '{inc.pytest} || true'"])
    assert facts(grader.grade(problem, inc.reply(inc.wrong))) == ("mismatch", 1, 2)


@pytest.mark.parametrize(
    "broken",
    [
        {"files": {"src/checks.py": "import a_missing_package"}},
        {"files": {"src/runner.py": "import a_missing_package"}},
        {"commands": ["a_missing_program"]},
    ],
    ids=["test", "runner", "command"],
)
def test_a_harness_that_fails_without_any_design_is_an_error(grader, inc, broken):
    assert grader.grade(inc.problem(**broken), inc.reply(inc.right)).status == "error"


def test_the_baseline_is_what_the_unchanged_input_passes(grader, inc):
    problem = inc.problem(context={"rtl/inc.sv": f"{inc.head} {inc.wrong} endmodule"})
    verdict = grader.grade(problem, inc.reply("assign y = a | 1;"))
    assert (verdict.checks_passed, verdict.baseline) == (1, 1)


def test_the_seed_fixes_every_source_of_chance(grader, inc):
    problem = inc.problem(
        """
        import os, random, time
        drawn = [random.random(), random.Random().random(), os.urandom(4).hex(), os.environ["FROM_RUNNER"]]
        random.seed(time.time())
        assert False, " ".join(map(str, [*drawn, random.random()]))
        """,
        files={"src/runner.py": f"{inc.runner}\nimport random\nos.environ['FROM_RUNNER'] = str(random.random())"},
    )
    files = {"rtl/inc.sv": f"{inc.head} endmodule"}
    verdicts = grader.map(lambda seed: grader.judge_files(problem, files, seed), [0, 0, 1])
    first, again, other = (verdict.feedback.split()[-5:] for verdict in verdicts)
    assert first == again
    assert not set(first) & set(other)


@pytest.mark.parametrize("runner", ["cocotb_tools.runner", "cocotb.runner"], ids=["cocotb-2", "cocotb-1"])
def test_tests_that_share_a_name_all_run_in_their_order(grader, inc, runner):
    checks = inc.problem("dut.a.value = 7\nawait Timer(1, 'ns')", "assert dut.y.value == 8", "await check(dut, 0)")
    text = checks.hidden["src/checks.py"].replace("case_1", "case_0") + "\ndef case_2(): pass\n"
    problem = inc.problem(
        files={"src/checks.py": text, "src/runner.py": inc.runner.replace("cocotb_tools.runner", runner)}
    )
    assert "same-name-tests" in problem.repairs
    assert facts(grader.grade(problem, inc.reply(inc.right))) == ("passed", 3, 3)
    assert facts(grader.grade(problem, inc.reply(inc.wrong))) == ("mismatch", 2, 3)


def test_a_control_run_is_kept_for_later_graders(inc, tmp_path, monkeypatch):
    monkeypatch.setattr("rtlgym.grading.grader.cache_folder", lambda: tmp_path)
    runs, control_run = [], Runner.control_run
    monkeypatch.setattr(Runner, "control_run", lambda *given: runs.append(given) or control_run(*given))
    for body, passed in ((inc.wrong, 1), ("assign y = 'x;", 0)):
        with Grader(1) as grader:
            assert facts(grader.grade(inc.problem(), inc.reply(body))) == ("mismatch", passed, 2)
    assert len(runs) == 1
