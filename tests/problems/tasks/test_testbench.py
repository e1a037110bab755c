import json

import pytest

from rtlgym import load_problems
from rtlgym.audit.usability import usable_for_training
from rtlgym.episode import StopReason
from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.errors import InputError
from rtlgym.formats import correctbench, native
from rtlgym.policies.policy import Reply
from rtlgym.problem import CheckKind
from rtlgym.problems.generate import generate
from rtlgym.problems.tasks.derive import derive, rebuild

XOR = "module differ(input [3:0] a, input [3:0] b, output [3:0] y); assign y = a ^ b; endmodule"
ROW = {"id": "p", "prompt": "Mark the bits that differ.", "reference": XOR}


def test_generated_tasks_survive_a_file_and_their_examples_earn_full_marks(grader, tmp_path):
    tasks = derive(list(generate(3, 0, families=["block_chain", "fifo", "mux"])), ["testbench"], grader)
    native.write_problems(tasks, tmp_path / "tasks.jsonl")
    assert load_problems(tmp_path / "tasks.jsonl") == tasks == [rebuild(task.id) for task in tasks]
    assert all(grader.grade(task, reference_reply(task)).passed for task in usable_for_training(tasks, grader))


def test_a_model_sees_the_ports_and_never_the_reference_and_can_repair(grader):
    [task] = derive([native.problem_from(ROW)], ["testbench"], grader)
    prompt = prompt_turns(task)[0].text
    assert task.id == "p+testbench-0" and "output [3:0] y" in prompt and "a ^ b" not in prompt
    dialogue = Dialogue(Task(task), EpisodeSettings(max_turns=2))
    dialogue.react(Reply(task.reply.replace("trial < 500", "trial < 0"), StopReason.FINISHED), grader)
    assert "a wrong result for one corner value" in dialogue.conversation[-1].text
    dialogue.react(Reply(task.reply, StopReason.FINISHED), grader)
    assert dialogue.episode().verdict.passed


def test_the_reference_is_never_a_testbench_tasks_example():
    assert reference_reply(native.problem_from(ROW | {"task": "testbench"})) is None


@pytest.mark.parametrize(
    "keys", [{"task": "design"}, {"task": {"a": 1}}, {"task": 3, "mutants": 7}, {"mutants": [XOR]}]
)
def test_columns_of_the_same_names_for_another_purpose_change_nothing(keys):
    assert native.problem_from(ROW | keys) == native.problem_from(ROW)


@pytest.mark.parametrize(
    ("keys", "cause"), [({"mutants": 7}, "mutants"), ({"reference": None, "mutants": [XOR]}, "reference")]
)
def test_a_bad_testbench_row_is_named(tmp_path, keys, cause):
    (tmp_path / "p.jsonl").write_text(json.dumps(ROW | {"task": "testbench"} | keys))
    with pytest.raises(InputError, match=f"line 1.*{cause}"):
        load_problems(tmp_path / "p.jsonl")


def test_a_table_may_hold_the_mutants_as_json():
    assert native.problem_from(ROW | {"task": "testbench", "mutants": json.dumps([XOR])}).mutants == (XOR,)


def test_the_audit_leaves_out_a_task_whose_mutants_all_behave_like_the_reference(grader):
    rows = [ROW | {"id": code, "task": "testbench", "mutants": [XOR.replace("a ^ b", code)]} for code in ("b ^ a", "a")]
    assert [task.id for task in usable_for_training(list(map(native.problem_from, rows)), grader)] == ["a"]


@pytest.mark.slow
def test_correctbench_gives_testbench_tasks_whose_harmless_mutants_do_not_count(data, grader):
    tasks = {task.id: task for task in correctbench.read(data / "correctbench" / "HDLBits_data_mutants.jsonl")}
    assert {task.check for task in tasks.values()} == {CheckKind.MUTATION}
    assert sum(len(task.mutants) for task in tasks.values()) == 1525
    reply = """module tb; reg clk = 0, a; wire q; top_module dut(.*); initial begin
    repeat (20) begin a = $urandom; #1 clk = 1; #1 if (q !== !a) $display("FAIL"); clk = 0; #1; end
    $display("PASS"); end endmodule"""
    verdict = grader.grade(tasks["circuit7"], reply)
    assert verdict.passed and 0 < verdict.checks_total < 10
