import asyncio
import signal
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import psutil
import pytest

import rtlgym
from rtlgym.errors import InputError, SetupError
from rtlgym.formats.native import problem_from
from rtlgym.grading.grader import Grader
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.problem import Problem
from rtlgym.tools.sandbox import sandbox_fault

GATE = "module gate(input a, b, output y); assign y = a {} b; endmodule".format
PROBLEM = problem_from({"id": "gate", "prompt": "", "reference": GATE("&")})
TESTBENCH = """module t; reg a, b; wire y; gate g(a, b, y);
  initial for (int i = 0; i < 4; i++) begin
    {a, b} = i; #1 if (y === (i == 3)) $display("PASS"); else $display("FAIL");
  end
endmodule"""


@pytest.fixture
def simulations(monkeypatch, tmp_path, grader):
    """Counts real simulations, with an empty verdict cache."""
    calls, simulate = [], ICARUS.run
    monkeypatch.setattr(ICARUS, "run", lambda *args, **more: calls.append(args) or simulate(*args, **more))
    monkeypatch.setattr("rtlgym.grading.grader.cache_folder", lambda: tmp_path)
    return calls


def test_verdicts_come_in_order_plain_or_async(grader):
    replies = [GATE(operator) for operator in "&|&?^&"]
    expected = ["passed", "mismatch", "passed", "compile_error", "mismatch", "passed"]
    assert [verdict.status for verdict in grader.grade_many((PROBLEM, reply) for reply in replies)] == expected

    async def together():
        return await asyncio.gather(*(grader.grade_async(PROBLEM, reply) for reply in replies))

    assert [verdict.status for verdict in asyncio.run(together())] == expected


def test_verdicts_keep_their_order_when_few_may_wait(monkeypatch):
    monkeypatch.setattr("rtlgym.grading.grader._QUEUED_PER_JOB", 2)
    monkeypatch.setattr("rtlgym.grading.grader._QUEUED_ANSWERS", 2)
    names = [name for name, count in zip("abcab", (5, 1, 3, 2, 4), strict=True) for _ in range(count)]
    answers = [(replace(PROBLEM, id=name, unsupported=str(index)), "") for index, name in enumerate(names)]
    with Grader(2, cache=False) as grader:
        assert [verdict.feedback for verdict in grader.grade_many(answers)] == [str(i) for i in range(len(names))]


def test_landlock_gives_the_same_verdicts(grader):
    if fault := sandbox_fault("landlock"):
        pytest.skip(fault)
    bomb = GATE("&").replace("assign", "reg [63:0] m [0:(1<<28)-1]; always @(a) m[a] = 0; assign")
    answers = [(PROBLEM, reply) for reply in (GATE("&"), GATE("|"), GATE("& nothing &"), bomb)]
    with Grader(cache=False, sandbox="landlock") as other:
        assert [v.feedback for v in other.grade_many(answers)] == [v.feedback for v in grader.grade_many(answers)]


def test_equal_designs_are_simulated_once_across_graders(simulations):
    with Grader() as first:
        verdicts = list(first.grade_many([(PROBLEM, GATE("|")), (PROBLEM, f"```\n{GATE('|')} // or\n```")]))
    assert len(simulations) == 2  # the reference and the design
    assert [verdict.well_formed for verdict in verdicts] == [False, True]
    with Grader() as second:
        assert second.grade(PROBLEM, GATE("|")) == verdicts[0]
        assert len(simulations) == 2
        assert second.grade(problem_from({"id": "gate", "prompt": "", "reference": GATE("|")}), GATE("|")).passed


def test_a_damaged_cache_file_is_rebuilt(simulations, tmp_path, capsys):
    (tmp_path / "verdicts.sqlite").write_text("not a database" * 100)
    for _ in range(2):
        with Grader() as grader:
            assert grader.grade(PROBLEM, GATE("&")).passed
    assert len(simulations) == 2  # the reference and the design, under the first grader
    assert capsys.readouterr().err.count("is damaged") == 1


@pytest.mark.parametrize("damage", ["'{\"status\": '", "NULL", "x'ff00'", "CAST(x'ff00' AS TEXT)", "'[]'", "7"])
def test_a_damaged_row_of_the_cache_is_judged_again_once(simulations, tmp_path, damage):
    with Grader() as grader:
        verdict = grader.grade(PROBLEM, GATE("|"))
        with closing(sqlite3.connect(tmp_path / "verdicts.sqlite")) as database, database:
            database.execute(f"UPDATE verdicts SET verdict = {damage}")
        assert [grader.grade(PROBLEM, GATE("|")) for _ in range(2)] == [verdict] * 2
    assert len(simulations) == 3


def test_a_cache_that_cannot_be_opened_only_slows_grading(simulations, tmp_path, capsys):
    (tmp_path / "verdicts.sqlite").mkdir()
    with Grader() as grader:
        assert grader.grade(PROBLEM, GATE("&")).passed
    assert "without the verdict cache" in capsys.readouterr().err


def test_the_prompt_is_part_of_a_verdicts_key(simulations):
    with Grader() as grader:
        for problem in (PROBLEM, replace(PROBLEM, id="other", family="gates"), replace(PROBLEM, prompt="An inout.")):
            grader.grade(problem, GATE("|"))
    assert len(simulations) == 4


def test_a_broken_reference_is_run_once(simulations):
    ending = GATE("&").replace("assign", "initial $finish; assign")
    problem = problem_from({"id": "gate", "prompt": "", "reference": ending})
    with Grader() as grader:
        assert [grader.grade(problem, GATE(operator)).status for operator in "&|^"] == ["error"] * 3
    assert len(simulations) == 1


@contextmanager
def killing(number, times):
    """Signals this process's simulators once they are well under way, as an out-of-memory killer would."""
    done, killed = threading.Event(), set()
    warm_workers = set(psutil.Process().children(recursive=True))

    def kill():
        while len(killed) < times and not done.wait(0.01):
            for child in set(psutil.Process().children(recursive=True)) - warm_workers:
                with suppress(psutil.Error):
                    if child.name() == "vvp" and child.pid not in killed and sum(child.cpu_times()[:2]) >= 0.03:
                        child.send_signal(number)
                        killed.add(child.pid)

    thread = threading.Thread(target=kill)
    thread.start()
    try:
        yield killed
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize(("times", "status"), [(1, "passed"), (2, "error")])
def test_a_simulator_killed_from_outside_is_tried_again_and_leaves_no_verdict(simulations, number, times, status):
    slow = GATE("&").replace("assign", "int n; always @(a, b) repeat (10000) n++; assign")
    with Grader() as grader:
        grader.grade(PROBLEM, GATE("|"))
        with killing(number, times) as killed:
            assert grader.grade(PROBLEM, slow).status == status
        assert len(killed) == times
        assert grader.grade(PROBLEM, slow).passed


@pytest.mark.parametrize("count", [128 + signal.SIGKILL, 128 + signal.SIGTERM, 128 + signal.SIGXCPU])
def test_a_design_cannot_pass_for_killed_by_its_number_of_errors(grader, count):
    errors = "".join(f"initial missing{index} = 0;\n" for index in range(count))
    assert grader.grade(PROBLEM, GATE("&").replace("assign", f"{errors} assign")).status == "compile_error"


@pytest.mark.parametrize(("failures", "status"), [(1, "passed"), (2, "error")])
def test_a_failed_launch_is_tried_once_more_and_never_cached(simulations, monkeypatch, failures, status):
    simulate, faults = ICARUS.run, [SetupError("cannot launch vvp")] * failures

    def flaky(*args, **options):
        if faults:
            raise faults.pop()
        return simulate(*args)

    monkeypatch.setattr(ICARUS, "run", flaky)
    with Grader() as grader:
        assert grader.grade(PROBLEM, GATE("&")).status == status
        assert grader.grade(PROBLEM, GATE("&")).passed


def test_a_problem_with_no_test_only_compiles(grader):
    problem = problem_from({"id": "p", "prompt": "", "top": "gate"})
    replies = (GATE("&"), GATE("& nothing &"), GATE("&").replace("gate", "other"))
    assert [grader.grade(problem, reply).status for reply in replies] == ["untested", "compile_error", "compile_error"]


def test_an_unsupported_problem_gives_its_reason(grader):
    verdict = grader.grade(Problem("p", "", unsupported="needs a commercial simulator"), GATE("&"))
    assert (verdict.status, verdict.feedback) == ("unsupported", "needs a commercial simulator")


def test_the_reward_function_takes_strings_or_messages_and_lists_or_single_values():
    chat = [{"role": "assistant", "content": GATE("&")}, {"role": "tool", "content": "ok"}]
    parts = [{"role": "assistant", "content": [{"type": "text", "text": GATE("|")}]}]
    completions = [chat, parts, GATE("?"), "prose"]
    assert rtlgym.verilog_reward_func(completions, reference=GATE("&"), trainer_state=None) == [1, 0.5, 0, 0]
    assert rtlgym.verilog_reward_func(completions, testbench=[TESTBENCH] * 4, prompts=["p"] * 4) == [1, 0.5, 0, 0]
    assert rtlgym.verilog_reward_func(completions) == [0.5, 0.5, 0, 0]
    assert rtlgym.verilog_reward_func([GATE("^")] * 2, reference=[GATE("&"), None], top=None) == [0.25, 0.5]
    assert rtlgym.verilog_reward_func([GATE("&")], reference=GATE("& nothing &")) == [None]
    assert rtlgym.verilog_reward_func([]) == []
    with pytest.raises(InputError, match="1 values for 4"):
        rtlgym.verilog_reward_func(completions, reference=[GATE("&")])
