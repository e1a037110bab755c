import json
from collections import Counter
from dataclasses import replace

import pytest
import torch
from tiny_models import INVERTER, RIGHT, WRONG, save_tiny_model, write_inverters

from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import choose_problems, evaluate_answers, evaluate_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.policies.local import open_model
from rtlgym.problem import Problem
from rtlgym.runs.folder import Run


def evaluate_model(name, settings, folder, grader):
    return evaluate_policy(choose_problems(settings, grader), open_model(name), settings, folder, grader)


@pytest.fixture
def answers(tmp_path):
    given = [("p0", WRONG), ("p0", RIGHT), ("p1", RIGHT), ("p2", "no idea")]
    path = tmp_path / "answers.jsonl"
    path.write_text("".join(json.dumps({"id": id, "completion": text}) + "\n" for id, text in given))
    return path


@pytest.mark.parametrize(
    ("flags", "expected"),
    [({}, 1.5 / 12), ({"ids": ("p0", "p1")}, 1.5 / 2), ({"ids": ("p0", "p1"), "samples": 1}, 1 / 2)],
)
def test_a_file_of_answers_is_scored_over_all_the_chosen_problems(
    answers, inverters, tmp_path, grader, flags, expected
):
    summary = evaluate_answers(answers, EvalSettings(problems=inverters, **flags), tmp_path / "out", grader)
    assert summary["pass@1"] == pytest.approx(expected)
    assert Run(tmp_path / "out").summary() == summary


def test_a_changed_file_of_answers_is_not_mistaken_for_the_old(answers, inverters, tmp_path, grader):
    evaluate_answers(answers, EvalSettings(problems=inverters), tmp_path / "out", grader)
    answers.write_text(answers.read_text().replace("no idea", "an idea"))
    with pytest.raises(InputError, match="answer_set"):
        evaluate_answers(answers, EvalSettings(problems=inverters), tmp_path / "out", grader)


def test_an_interrupted_evaluation_ends_as_an_unbroken_one_and_its_samples_are_answers(
    tiny_llama, inverters, tmp_path, grader
):
    settings = EvalSettings(problems=inverters, samples=6, max_tokens=1)
    summary = evaluate_model(tiny_llama, settings, tmp_path, grader)
    assert 0 < summary["pass@1"] < summary["pass@5"] < 1
    assert summary["samples"] == 72
    log = Run(tmp_path).rollouts
    whole = list(log)
    log.path.write_bytes(log.path.read_bytes()[:-900])
    assert evaluate_model(tiny_llama, settings, tmp_path, grader) == summary
    assert [(row["id"], row["completion"]) for row in log] == [(row["id"], row["completion"]) for row in whole]
    again = evaluate_answers(log.path, EvalSettings(problems=inverters), tmp_path / "again", grader)
    assert again["pass@5"] == summary["pass@5"]


def test_an_unsupported_problem_is_not_put_to_the_model_and_still_counts(tiny_llama, inverters, tmp_path, grader):
    settings = EvalSettings(problems=inverters, ids=("p0",), max_tokens=1)
    commercial = Problem("big", "one " * 500, unsupported="It needs a commercial simulator.")
    problems = [commercial, *choose_problems(settings, grader)]
    summary = evaluate_policy(problems, open_model(tiny_llama), settings, tmp_path / "a", grader)
    assert (summary["problems"], summary["unsupported"]) == (2, 1)
    with pytest.raises(InputError, match="prompt of problem big is too long"):
        evaluate_policy(
            [replace(commercial, unsupported=None)], open_model(tiny_llama), settings, tmp_path / "b", grader
        )
    assert not (tmp_path / "b").exists()


def test_another_seed_gives_other_samples(tiny_llama, inverters, tmp_path, grader):
    replies = []
    for seed in (0, 1):
        settings = EvalSettings(problems=inverters, temperature=1, max_tokens=1, seed=seed)
        evaluate_model(tiny_llama, settings, tmp_path / str(seed), grader)
        replies.append([row["completion"] for row in Run(tmp_path / str(seed)).rollouts])
    assert replies[0] != replies[1]


def test_new_weights_at_an_old_path_or_a_changed_test_do_not_get_the_old_score(tiny_model, tmp_path, grader):
    folder, fields = tiny_model(), {"testbench": "module tb; top t(); endmodule"}
    settings = EvalSettings(problems=write_inverters(tmp_path / "p.jsonl", 1, **fields), max_tokens=1)
    evaluate_model(folder, settings, tmp_path / "out", grader)
    save_tiny_model(folder, initializer_range=0.3)
    write_inverters(tmp_path / "p.jsonl", 1, pass_pattern="ok", **fields)
    with pytest.raises(InputError, match=r"weights was .*problem_set was"):
        evaluate_model(folder, settings, tmp_path / "out", grader)


def test_raising_the_samples_keeps_those_that_the_folder_has(tiny_llama, inverters, tmp_path, grader):
    settings = EvalSettings(problems=inverters, samples=2, max_tokens=1)
    evaluate_model(tiny_llama, settings, tmp_path, grader)
    first = list(Run(tmp_path).rollouts)
    for samples in (3, 5, 5):
        summary = evaluate_model(tiny_llama, replace(settings, samples=samples), tmp_path, grader)
    rows = list(Run(tmp_path).rollouts)
    assert (rows[:24], set(Counter(row["id"] for row in rows).values())) == (first, {5})
    assert (summary["incomplete"], "pass@5" in summary, summary["tokens"]) == (False, True, 1)
    with pytest.raises(InputError, match="samples was 5 and is now 2"):
        evaluate_model(tiny_llama, settings, tmp_path, grader)


def test_raising_the_samples_takes_more_of_the_same_answers(answers, inverters, tmp_path, grader):
    settings = EvalSettings(problems=inverters)
    evaluate_answers(answers, replace(settings, samples=1), tmp_path / "out", grader)
    whole = evaluate_answers(answers, settings, tmp_path / "whole", grader)
    assert evaluate_answers(answers, settings, tmp_path / "out", grader) == whole


@pytest.mark.parametrize("template", ["deepseek_r1_distill", "qwen3_thinking_2507"])
def test_a_model_whose_template_opens_the_thought_answers_only_after_it(
    tiny_model, template, inverters, tmp_path, grader
):
    model = open_model(tiny_model(template=template))
    head = torch.nn.Linear(16, len(model.chat.tokenizer))
    head.bias.data[model.chat.encode(RIGHT)[0]] = 100  # Whatever it reads, it writes the right design.
    model.network.lm_head = head
    closing = len(model.chat.encode(model.chat.thought_end))
    cases = {"cut": {}, "off": {"thinking": False}, "budget": {"thinking_budget": 1, "max_tokens": 2 + closing}}
    scores = {}
    for name, flags in cases.items():
        settings = EvalSettings(problems=inverters, ids=("p0",), **{"max_tokens": 1} | flags)
        summary = evaluate_policy(choose_problems(settings, grader), model, settings, tmp_path / name, grader)
        scores[name] = summary["pass@1"]
    assert scores == {"cut": 0, "off": 1, "budget": 1}


def test_the_selected_score_is_that_of_each_problems_majority_and_can_be_added_later(inverters, tmp_path, grader):
    given = {"p0": [WRONG, RIGHT, RIGHT], "p1": [RIGHT, WRONG, WRONG], "p2": ["no idea", "none", RIGHT]}
    rows = [{"id": id, "completion": text} for id, texts in given.items() for text in texts]
    (path := tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    settings = EvalSettings(problems=inverters, ids=("p0", "p1", "p2", "p3"))
    assert "selected_pass@1" not in evaluate_answers(path, settings, tmp_path / "out", grader)
    summary = evaluate_answers(path, replace(settings, select=True), tmp_path / "out", grader)
    assert (summary["pass@1"], summary["selected_pass@1"]) == (pytest.approx(1 / 3), 2 / 4)
    with pytest.raises(InputError, match="--max-turns"):
        replace(settings, select=True, max_turns=2)


def test_testbenches_are_scored_by_the_mutants_that_they_catch(tmp_path, grader):
    mutants = [INVERTER.replace("~a", value) for value in ("1'b0", "1'b1")]
    row = {"id": "t", "prompt": "Invert top(a,y)", "task": "testbench", "reference": INVERTER, "mutants": mutants}
    (tmp_path / "problems.jsonl").write_text(json.dumps(row))
    bench = 'module tb; wire y; top t(.a(1\'b0), .y(y)); initial #1 $display("%s", {} ? "PASS" : "FAIL"); endmodule'
    rows = [{"id": "t", "completion": bench.format(check)} for check in ("y === 1", "y === 0")]
    (path := tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    settings = EvalSettings(problems=str(tmp_path / "problems.jsonl"), select=True)
    summary = evaluate_answers(path, settings, tmp_path / "out", grader)
    assert (summary["mutants_caught"], "selected_pass@1" in summary) == (0.25, False)
    assert summary["failures"] == {"misses a bug": 1, "fails a correct design": 1}
