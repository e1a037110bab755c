import threading

import pytest

from rtlgym.policies.tinker.watchdog import Stalled, Watchdog


def test_silence_ends_the_wait_and_a_late_answer_ends_the_thread():
    watchdog, answer, ended, written = Watchdog(), threading.Event(), threading.Event(), []

    def work():
        try:
            answer.wait()
            watchdog.heard()
            written.append("a step")
        finally:
            ended.set()

    with pytest.raises(Stalled):
        watchdog.run(work, 0.01)
    answer.set()
    ended.wait()
    assert not written
