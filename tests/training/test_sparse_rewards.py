"""Repair episodes, hints and the curriculum, on the real trainer."""

import pytest
import torch
from tiny_models import RIGHT, WRONG

from rtlgym.episodes.dialogue import Task
from rtlgym.episodes.rollout import roll_out
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.formats.problems import read_problems
from rtlgym.policies.local import open_model
from rtlgym.policies.policy import Sampling
from rtlgym.training import rollouts
from rtlgym.training.backends.trl.grpo import GroupedGRPOTrainer
from rtlgym.training.schedule import TaskSchedule
from rtlgym.training.settings import RlSettings
from rtlgym.training.stage import train

USUAL = {"batch_size": 2, "group_size": 6, "max_tokens": 1, "learning_rate": 0.02, "eval_every": 0, "test_size": 0}


@pytest.fixture(scope="module")
def roomy(tiny_model):
    return tiny_model(max_position_embeddings=512)


def test_an_episodes_tokens_are_the_sequence_that_the_model_saw(roomy, inverters, grader):
    model = open_model(roomy)
    episodes = roll_out(
        [Task(read_problems(inverters)[0])] * 12, model, grader, Sampling(1, 1.0, 0), EpisodeSettings(3)
    )
    episode = next(e for e in episodes if len(e.verdicts) > 1 and e.turns[1].text == WRONG)
    messages = [{"role": turn.role, "content": turn.text} for turn in episode.turns[:3]]
    whole = model.chat.tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    assert [token for turn in episode.turns[:3] for token in turn.tokens] == whole


def test_an_episode_stops_where_the_context_does(tiny_llama, inverters, grader):
    episodes = roll_out(
        [Task(read_problems(inverters)[0])] * 8, open_model(tiny_llama), grader, Sampling(1, 1, 0), EpisodeSettings(50)
    )
    assert {episode.stop_reason for episode in episodes if not episode.verdict.passed} == {"context_full"}


def test_feedback_and_hint_tokens_carry_no_gradient(roomy, inverters, tmp_path, grader, monkeypatch):
    """The loss is differentiated with respect to each token's log-probability, as the trainer computed it."""
    tasks, log_probs, score = TaskSchedule.tasks, GroupedGRPOTrainer._get_per_token_logps_and_entropies, rollouts.score
    episodes, seen = [], []

    def spy(self, model, input_ids, attention_mask, kept, **options):
        results = log_probs(self, model, input_ids, attention_mask, kept, **options)
        if results[0].requires_grad:
            results[0].register_hook(lambda grad: seen.append((input_ids, attention_mask.bool(), grad)))
        return results

    monkeypatch.setattr(GroupedGRPOTrainer, "_get_per_token_logps_and_entropies", spy)
    monkeypatch.setattr(TaskSchedule, "tasks", lambda *asked: [Task(t.problem, "one two ") for t in tasks(*asked)])
    monkeypatch.setattr(rollouts, "score", lambda new, rest: episodes.append(new) or score(new, rest))
    settings = RlSettings(problems=inverters, steps=1, max_turns=3, **USUAL | {"batch_size": 1, "group_size": 12})
    run = train(roomy, settings, tmp_path, grader)

    [(ids, present, gradient)] = seen
    moved = torch.zeros_like(present)
    moved[:, -gradient.shape[1] :] = gradient != 0
    for episode, row, there, pushed in zip(episodes, ids, present, moved, strict=True):
        assert row[there].tolist() == [token for turn in episode.turns for token in turn.tokens]
        assert pushed[there].tolist() == [turn.trained for turn in episode.turns for _ in turn.tokens]
    assert all(episode.hinted for episode in episodes)
    assert max(len(episode.verdicts) for episode in episodes) == 3
    assert any(episode.verdict.passed for episode in episodes)
    assert next(iter(run.metrics))["pass_rate"] is None


def test_a_resumed_curriculum_draws_what_an_unbroken_one_does(tiny_llama, inverters, tmp_path, grader):
    def run(folder, steps):
        settings = RlSettings(problems=inverters, steps=steps, curriculum=True, hints=True, **USUAL)
        return list(train(tiny_llama, settings, tmp_path / folder, grader).rollouts)

    run("broken", 2)
    whole = run("whole", 5)
    assert run("broken", 5) == whole
    assert RIGHT in {row["completion"] for row in whole}
