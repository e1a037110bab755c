"""Giving up on a silent server. The SDK retries for hours and cannot be interrupted, so its caller gets a thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


class Stalled(Exception):
    """The server was silent for too long."""


class Watchdog:
    """Times the server's silence. The watched thread says when it hears something."""

    def __init__(self) -> None:
        self._last_heard, self._abandoned = time.monotonic(), False

    def heard(self) -> None:
        """Also ends a thread that was given up on, so that a late answer writes nothing."""
        if self._abandoned:
            raise Stalled
        self._last_heard = time.monotonic()

    def run(self, work: Callable[[], T], timeout: float) -> T:
        """The result of `work`, or Stalled after `timeout` seconds of silence."""
        outcome: Future[T] = Future()

        def settle() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=settle, name="rtlgym-tinker", daemon=True).start()
        try:
            while wait([outcome], min(1.0, timeout)).not_done:
                if time.monotonic() - self._last_heard > timeout:
                    raise Stalled
            return outcome.result()
        finally:
            self._abandoned = True
