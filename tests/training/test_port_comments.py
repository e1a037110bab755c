"""References with a comment above each port."""

from dataclasses import replace

import pytest

from rtlgym import load_problems
from rtlgym.episodes.hints import Hints
from rtlgym.errors import InputError
from rtlgym.training import plan
from rtlgym.training.port_comments import with_port_comments
from rtlgym.training.settings import RlSettings, SftSettings


def test_a_teachers_reply_is_left_alone(grader):
    [problem] = load_problems("written", count=1)
    taught = replace(problem, reply="<think>One.</think> The design")
    assert with_port_comments(taught, grader.context) == taught


def test_only_the_reply_changes_and_it_still_passes(grader):
    for problem in load_problems("written", count=4):
        changed = with_port_comments(problem, grader.context)
        verdict = grader.grade(problem, changed.reply)
        assert verdict.passed
        assert verdict.well_formed
        assert replace(changed, reply=None) == problem


def planned(grader, kind, **settings):
    settings = kind(problems="composed", count=2, test_size=1, port_comments=True, **settings)
    return plan.split_problems(plan.read_problems(settings), settings, grader, plan.read_replay(settings))


def test_sft_and_replay_imitate_the_comments_and_nothing_else_has_them(grader):
    sft, rl = planned(grader, SftSettings), planned(grader, RlSettings, replay=("written",))
    assert [" bit" in problem.reply for problem in (*sft.train, *rl.replay.problems)] == [True] * 4
    assert [problem.reply for problem in (*sft.test, *rl.train)] == [None] * 3


def test_a_hint_is_the_start_of_the_commented_reference(grader):
    problem, *_ = planned(grader, RlSettings, hints=True).train
    hints = Hints([problem])
    for _ in range(2):
        hints.observe([{"id": problem.id, "passed": False, "reward": 0}])
    assert " bit" in hints.hint(problem)


def test_rl_refuses_comments_that_the_model_would_never_see():
    with pytest.raises(InputError, match="--port-comments does nothing without --replay or --hints"):
        RlSettings(problems="composed", port_comments=True)
