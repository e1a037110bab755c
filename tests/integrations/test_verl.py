"""verl's function on exported problems, and that every trainer gets the same rewards."""

import asyncio
import json

import pytest
from pyarrow import parquet
from tinker_cookbook.renderers import get_renderer
from tiny_models import INVERTER, RIGHT, WRONG, tiny_tokenizer

from rtlgym import Reward, load_problems
from rtlgym.episode import StopReason
from rtlgym.episodes.dialogue import Task
from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.episodes.rollout import roll_out
from rtlgym.errors import InputError
from rtlgym.integrations.packed_problem import pack
from rtlgym.policies.policy import Reply, Sampling
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.tinker import VerilogEnv
from rtlgym.training.groups import score
from rtlgym.training.settings import RlSettings
from rtlgym.verl import compute_score

ARBITER = "cvdp/examples/cvdp_v1.0.1_example_agentic_code_generation_no_commercial_with_solutions.jsonl"


class Scripted:
    def __init__(self, replies):
        self._replies = replies

    def reply(self, conversations, sampling):
        return [Reply(text, StopReason.FINISHED) for text in self._replies]


def through_trl(problem, replies, grader, folder, **reward):
    """What the rollout function hands to TRL."""
    settings = RlSettings(problems="unused", group_size=len(replies), **reward)
    episodes = roll_out([Task(problem)] * len(replies), Scripted(replies), grader, Sampling(1, 1, 0))
    return [score(episode, settings).reward for episode in episodes]


def through_tinker(problem, replies, grader, reward="staged", **weights):
    tokenizer = tiny_tokenizer(("<|im_start|>", "<|im_end|>"))
    tokenizer.add_tokens(replies)
    renderer = get_renderer("qwen3_instruct", tokenizer)

    async def attempt(text):
        env = VerilogEnv(problem, renderer, reward=Reward(reward, **weights), grader=grader)
        _, stops = await env.initial_observation()
        return (await env.step([tokenizer.convert_tokens_to_ids(text), *stops])).reward

    return [asyncio.run(attempt(text)) for text in replies]


def assert_all_give(expected, problem, replies, grader, folder, **reward):
    assert through_trl(problem, replies, grader, folder, **reward) == expected
    assert through_tinker(problem, replies, grader, **reward) == expected
    assert [compute_score("rtlgym", text, pack(problem), **reward)["score"] for text in replies] == expected


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ({}, [1.4, 0.4, 0.1, 0, 0.4]),
        ({"reward": "binary"}, [1, 0, 0, 0, 0]),
        ({"test_coef": 3}, [3.4, 0.4, 0.1, 0, 0.4]),
    ],
)
def test_the_same_replies_earn_the_same_rewards_from_every_trainer(inverters, grader, tmp_path, reward, expected):
    replies = [RIGHT, WRONG, RIGHT.replace("~a;", "~"), "I cannot.", f"<think>{RIGHT}</think>\n{WRONG}"]
    assert_all_give(expected, load_problems(inverters)[0], replies, grader, tmp_path, **reward)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "ids", "change"),
    [
        ("verilog-eval/dataset_spec-to-rtl", ["Prob035_count1to10"], "q+1"),
        ("rtllm", ["adder_8bit"], "a + b"),
        (ARBITER, [], "req["),
    ],
)
def test_they_do_on_each_kind_of_benchmark(data, grader, tmp_path, path, ids, change):
    [problem] = load_problems(data / path, ids=ids)
    right = reference_reply(problem)
    assert_all_give([1.4, 0.4], problem, [right, right.replace(change, f"~{change}")], grader, tmp_path)


def test_verl_gets_zero_and_a_flag_where_the_grader_fails(capsys):
    broken = Problem("p", "Invert.", CheckKind.TRACE, "top", reference={DESIGN: INVERTER.replace("~a", "~")})
    assert compute_score("rtlgym", RIGHT, pack(broken), None) == {"score": 0, "acc": 0, "compiled": 0, "error": 1}
    assert "could not be graded" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["42", "module top; endmodule", '{"format_version": 1, "problem": {}}'])
def test_another_data_sets_ground_truth_is_refused(text):
    with pytest.raises(InputError, match="export-problems"):
        compute_score("gsm8k", RIGHT, text)


def test_ground_truth_of_format_1_is_still_read():
    problem = {"id": "p", "prompt": "Invert.", "check": "trace", "top": "top", "reference": {"design.sv": INVERTER}}
    assert compute_score("rtlgym", RIGHT, json.dumps({"format_version": 1, "problem": problem}))["score"] == 1.4


def test_the_parquet_file_has_verls_columns_and_only_usable_problems(cli, tmp_path):
    rows = [{"id": "good", "prompt": "Invert top(a,y).", "reference": INVERTER}, {"id": "bare", "prompt": "Guess."}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = cli("export-problems", "in.jsonl", "--format", "verl", "-o", "data/train.parquet", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    [row] = parquet.read_table(tmp_path / "data/train.parquet").to_pylist()
    assert row["prompt"] == [{"role": "user", "content": prompt_turns(load_problems(tmp_path / "in.jsonl")[0])[0].text}]
    assert (row["reward_model"]["style"], row["extra_info"]) == ("rule", {"index": 0, "id": "good"})
    named = {"data_source": row["data_source"], "extra_info": row["extra_info"], "solution_str": RIGHT}
    score = compute_score(ground_truth=row["reward_model"]["ground_truth"], **named)
    assert score == {"score": 1.4, "acc": 1, "compiled": 1, "error": 0}


def test_cvdp_prompts_show_nothing_hidden(cli, inverters, tmp_path):
    assert cli("export-problems", inverters, "--format", "cvdp", "--id", "p1", "-o", tmp_path / "p").returncode == 0
    shown = prompt_turns(load_problems(inverters)[1])[0].text
    assert json.loads((tmp_path / "p").read_text()) == {"id": "p1", "prompt": shown, "system": "", "user": shown}
    assert "assign" not in shown
