"""Stopping a run whose grader keeps failing, since it would train on ever fewer rewards."""

from collections import deque
from collections.abc import Sequence

from rtlgym.episode import Episode
from rtlgym.errors import RtlgymError

_WINDOW = 100
_FEWEST_TO_JUDGE = 20


class ErrorGuard:
    def __init__(self, max_error_share: float) -> None:
        self._max_share = max_error_share
        self._recent: deque[bool] = deque(maxlen=_WINDOW)

    def check(self, episodes: Sequence[Episode]) -> None:
        failed = [episode for episode in episodes if not episode.verdict.judged]
        for episode in failed:
            episode.stop_if_disk_full()
        self._recent.extend(not episode.verdict.judged for episode in episodes)
        errors, seen = sum(self._recent), len(self._recent)
        if failed and errors > self._max_share * max(seen, _FEWEST_TO_JUDGE):
            raise RtlgymError(
                f"training stopped: the grader failed on {errors} of the last {seen} rollouts, which is more than "
                f"--max-error-share {self._max_share}. The last failure, on {failed[-1].problem_id}: "
                f"{failed[-1].verdict.feedback}\n"
                "Once that is cured, the same command resumes from the last checkpoint"
            )
