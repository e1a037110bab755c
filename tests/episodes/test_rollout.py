import threading

from rtlgym.episodes.dialogue import Task
from rtlgym.episodes.rollout import roll_out
from rtlgym.grading.judge import Judge
from rtlgym.policies.local import open_model, sampling
from rtlgym.policies.policy import Sampling
from rtlgym.problems.sources import load_problems


def test_a_reply_is_graded_while_the_model_still_writes_the_others(tiny_llama, inverters, grader, monkeypatch):
    graded, draw, judge, waits = threading.Event(), sampling._draw, Judge.verdicts, []

    def draw_once_graded(logits, rows, temperature):
        if len(rows) < 16:
            waits.append(graded.wait(60))
        return draw(logits, rows, temperature)

    monkeypatch.setattr(sampling, "_draw", draw_once_graded)
    monkeypatch.setattr(Judge, "verdicts", lambda *answers: (judge(*answers), graded.set())[0])
    episodes = roll_out([Task(load_problems(inverters)[0])] * 16, open_model(tiny_llama), grader, Sampling(6, 1.0, 0))
    assert waits and all(waits)
    assert [episode.verdict for episode in episodes] == [
        grader.grade(load_problems(inverters)[0], episode.turns[-1].text) for episode in episodes
    ]
