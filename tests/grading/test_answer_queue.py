import random
from collections import deque
from functools import partial

import pytest

from rtlgym.grading.answer_queue import AnswerQueue


class ManualPool(deque):
    """Runs its work only when a test says so."""

    def submit(self, work, *arguments):
        self.append(partial(work, *arguments))


@pytest.mark.parametrize("most", [1, 3, 16])
def test_under_steady_load_every_turn_takes_answers_and_each_gets_its_own_result(most):
    rng, pool, futures, groups = random.Random(most), ManualPool(), [], []
    queue = AnswerQueue(pool)

    def judge(answers):
        groups.append(answers)
        return answers

    def take_turn():
        before = len(groups)
        pool.popleft()()
        assert len(groups) == before + 1

    for _ in range(500):
        answers = range(len(futures), len(futures) + rng.choice([1, 1, 1, 20]))
        futures += queue.add(rng.choice("abc"), answers, judge, most)
        if rng.random() < 0.3:
            take_turn()
    while pool:
        take_turn()
    assert [future.result(0) for future in futures] == list(range(len(futures)))
    assert max(map(len, groups)) == most
