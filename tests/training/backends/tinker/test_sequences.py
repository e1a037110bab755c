from dataclasses import replace
from statistics import stdev

import pytest

from rtlgym.episode import Episode, StopReason, Turn
from rtlgym.training.backends.tinker.sequences import sequences_of
from rtlgym.training.groups import Group, Rollout

REPLY = Turn("assistant", "", True, (5, 6), logprobs=(-1, -2), prompt_tokens=(1, 2))


def rollout(reward, *turns, masked=False):
    return Rollout(Episode("p", turns or (REPLY,), (), StopReason.FINISHED), reward, masked)


def last_advantages(rollouts, loss_fn="importance_sampling"):
    return [sequence.advantages[-1] for sequence in sequences_of(Group(None, "", rollouts), loss_fn)]


def test_an_error_has_no_advantage_and_a_masked_reply_counts_only_in_the_baseline():
    assert last_advantages([rollout(1), rollout(None), rollout(0), rollout(0.5, masked=True)]) == [0.5, 0, -0.5]


def test_equal_rewards_have_no_advantage_even_where_their_mean_would_be_rounded():
    assert not any(last_advantages([rollout(0.1)] * 12, "dapo"))


@pytest.mark.parametrize(("loss_fn", "divisor"), [("dr_grpo", 1), ("dapo", stdev([1, 0])), ("grpo", 2 * stdev([1, 0]))])
def test_a_loss_scales_the_advantages_as_it_defines(loss_fn, divisor):
    assert last_advantages([rollout(1), rollout(0)], loss_fn)[0] == pytest.approx(0.5 / divisor, rel=1e-3)


def test_only_the_tokens_that_the_model_chose_are_trained_and_a_rewritten_prompt_starts_a_sequence():
    extends = replace(REPLY, prompt_tokens=(1, 2, 5, 6, 3), forced=range(1))
    rewritten = replace(REPLY, prompt_tokens=(1, 2, 6))
    group = Group(None, "", [rollout(2, REPLY, Turn("user", ""), extends, rewritten), rollout(0)])
    first, second, _ = sequences_of(group, "ppo")
    inputs = first.datum().loss_fn_inputs
    assert first.datum().model_input.to_ints() == [1, 2, 5, 6, 3, 5]
    assert list(inputs["target_tokens"].data) == [2, 5, 6, 3, 5, 6]
    assert list(inputs["advantages"].data) == [0, 1, 1, 0, 0, 1]
    assert list(inputs["logprobs"].data) == [0, -1, -2, 0, -1, -2]
    assert (second.tokens, second.advantages) == ([1, 2, 6, 5, 6], [0, 0, 0, 1, 1])
