"""Our pieces under the cookbook's own rollout and advantage code, with scripted replies in the place of a server."""

import asyncio
import pickle
import threading
from functools import partial
from types import SimpleNamespace

import pytest
from tinker_cookbook.completers import TokensWithLogprobs
from tinker_cookbook.distillation.train_on_policy import incorporate_kl_penalty
from tinker_cookbook.rl.data_processing import assemble_training_data, compute_advantages
from tinker_cookbook.rl.rollouts import do_group_rollout
from tiny_models import RIGHT, WRONG, tiny_tokenizer

from rtlgym import Reward, load_problems
from rtlgym.errors import InputError
from rtlgym.policies.tinker.rendering import load_renderer
from rtlgym.tinker import VerilogDatasetBuilder, VerilogEnv, VerilogGroupBuilder
from rtlgym.verdict import Stage, Status, Verdict

WRITE = '<write path="design.sv">' + RIGHT + "</write>"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    tokenizer, folder = tiny_tokenizer(("<|im_start|>", "<|im_end|>")), tmp_path_factory.mktemp("tokenizer")
    tokenizer.add_tokens(["<list/>", WRITE, "<submit/>", RIGHT[:20], RIGHT[20:]])
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def renderer(model):
    return load_renderer(model, None)[1]


@pytest.fixture(scope="module")
def problem(inverters):
    return load_problems(inverters)[0]


def roll_out(builder, renderer, replies):
    """The group that gives these replies, in order. Each is one token and the stop, with log-probability -1."""
    script = iter(replies)

    async def policy(observation, stops, max_tokens=None):
        return TokensWithLogprobs([renderer.tokenizer.convert_tokens_to_ids(next(script)), *stops], [-1.0, -1.0])

    return asyncio.run(do_group_rollout(builder, policy))


def trained_tokens(group, renderer):
    data, _ = assemble_training_data([group], compute_advantages([group]))
    pairs = (zip(d.loss_fn_inputs["target_tokens"].data, d.loss_fn_inputs["mask"].data, strict=True) for d in data)
    return renderer.tokenizer.convert_ids_to_tokens([token for pair in pairs for token, kept in pair if kept])


class Wrapped:
    """The real grader, with another `grade`."""

    def __init__(self, grader, grade):
        self.submit, self.grade = grader.submit, grade

    def enqueue(self, problem, replies):
        return [self.submit(partial(self.grade, problem, reply)) for reply in replies]


def failing_on(text, grader):
    failure = Verdict(Status.ERROR, Stage.EXTRACT, "the disk is full")
    return Wrapped(grader, lambda problem, reply: failure if reply == text else grader.grade(problem, reply))


def test_an_error_has_no_advantage_and_leaves_the_others_theirs(problem, renderer, grader):
    def advantages(replies):
        builder = VerilogGroupBuilder(problem, renderer, len(replies), grader=failing_on("two", grader))
        return compute_advantages([roll_out(builder, renderer, replies)])[0].tolist()

    assert advantages([RIGHT, WRONG, "one"]) == pytest.approx([0.8, -0.2, -0.6], abs=1e-6)
    assert advantages([RIGHT, "two", WRONG, "one"]) == pytest.approx([0.8, 0, -0.2, -0.6], abs=1e-6)
    assert advantages(["two", "two"]) == [0, 0]


def test_a_sample_that_a_plug_ins_reward_leaves_out_has_no_advantage(problem, renderer, grader, tmp_path):
    (tmp_path / "own.py").write_text("def reward(verdict): return verdict.passed if verdict.compiled else None")
    builder = VerilogGroupBuilder(problem, renderer, 3, grader=grader, reward=Reward(f"{tmp_path}/own.py:reward"))
    assert compute_advantages([roll_out(builder, renderer, [RIGHT, WRONG, "one"])])[0].tolist() == [0.5, -0.5, 0]


@pytest.mark.parametrize(
    ("options", "replies"),
    [
        ({"max_turns": 3}, [WRONG, RIGHT]),
        ({"agent": True}, ["<list/>", WRITE, "<submit/>"]),
        ({"hint": RIGHT[:20]}, [RIGHT[20:]]),
    ],
)
def test_only_the_models_tokens_are_trained(problem, renderer, grader, options, replies):
    group = roll_out(VerilogGroupBuilder(problem, renderer, 1, grader=grader, **options), renderer, replies)
    assert group.get_total_rewards() == [1.4]
    assert trained_tokens(group, renderer) == [token for reply in replies for token in (reply, "<|im_end|>")]


def test_an_episode_ends_with_the_context_and_a_prompt_is_never_cut(problem, renderer, grader):
    builder = VerilogGroupBuilder(problem, renderer, 1, grader=grader, max_turns=9, context_length=40)
    assert roll_out(builder, renderer, [WRONG]).get_total_rewards() == [0.4]
    with pytest.raises(InputError, match="prompt of problem p0 is too long"):
        asyncio.run(VerilogEnv(problem, renderer, context_length=5).initial_observation())


def test_a_slow_test_blocks_no_other_rollout(problem, renderer, grader):
    """The first answer's grading cannot end before the second rollout has sampled its reply."""
    sampled = threading.Event()
    slow = Wrapped(grader, lambda *answer: sampled.wait(60) and grader.grade(*answer))
    envs = [VerilogEnv(problem, renderer, grader=slow) for _ in range(2)]

    async def attempt(env):
        await env.initial_observation()
        if env is envs[1]:
            sampled.set()
        return (await env.step(renderer.tokenizer.encode(RIGHT))).reward

    async def both():
        return await asyncio.gather(*map(attempt, envs))

    assert asyncio.run(both()) == [1.4, 1.4]


def test_the_cookbook_subtracts_each_tokens_reverse_kl_also_where_the_grader_failed(problem, renderer, grader):
    builder = VerilogGroupBuilder(problem, renderer, 3, grader=failing_on("two", grader))
    group = roll_out(builder, renderer, [RIGHT, WRONG, "two"])
    data, _ = assemble_training_data([group], compute_advantages([group]))

    def log_probs(sequence):
        return SimpleNamespace(coroutine=lambda: asyncio.sleep(0, [None, *[-3.0] * (sequence.length - 2), -0.5]))

    asyncio.run(incorporate_kl_penalty(data, [SimpleNamespace(compute_logprobs=log_probs)] * 3, [0] * 3, 0.1, 0))
    for datum, task in zip(data, (0.5, -0.5, 0), strict=True):
        *prompt, answer, stop = datum.loss_fn_inputs["advantages"].data
        assert not any(prompt)
        assert (answer, stop) == pytest.approx((task - 0.1 * (-1 + 3), task - 0.1 * (-1 + 0.5)), abs=1e-6)


def test_the_builder_splits_and_batches_and_its_groups_can_be_sent_to_another_process(model, renderer, inverters):
    builder = VerilogDatasetBuilder(problems=inverters, model_name_for_tokenizer=model, group_size=2, test_coef=2)
    train, test = asyncio.run(builder())
    assert [len(train.get_batch(index)) for index in range(len(train))] == [4, 4, 3]
    [held_out] = test.get_batch(0)
    assert roll_out(held_out, renderer, [RIGHT]).trajectories_G[0].transitions[0].logs["id"] == "p11"
    sent = pickle.loads(pickle.dumps(train.get_batch(0)[0]))
    assert roll_out(sent, renderer, [RIGHT, WRONG]).get_total_rewards() == [2.4, 0.4]
