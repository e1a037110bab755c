"""The Tinker server: what it offers, and calls to it whose failures become one message without the key."""

import errno
import logging
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import tinker

from rtlgym.errors import InputError, RtlgymError
from rtlgym.policies.tinker.key import without_key
from rtlgym.policies.tinker.watchdog import Stalled, Watchdog
from rtlgym.policies.tinker.weights import RemoteWeights
from rtlgym.progress import notice

T = TypeVar("T")

_CONNECT_SECONDS = 60
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENOENT)
_RESUME = "No finished step or sample is lost: run the same command again to resume"
_RECONNECT = "Check the network, TINKER_API_KEY and TINKER_BASE_URL, and run the same command again"


class ServerError(RtlgymError):
    """The server failed, refused or fell silent."""


class Server:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        for library in ("tinker", "tinker_cookbook"):
            logger = logging.getLogger(library)
            logger.handlers, logger.propagate = [_Notices(logging.WARNING)], False
        offer = _call(_ask_for_models, Watchdog(), min(timeout, _CONNECT_SECONDS), _RECONNECT)
        self._offered = {model.model_name: model for model in offer.supported_models if model.model_name}
        self.client = tinker.ServiceClient()

    def call(self, work: Callable[[], T], watchdog: Watchdog | None = None, cure: str = _RESUME) -> T:
        """The result of `work`, which waits on the server. Work with many requests tells `watchdog` of each answer."""
        return _call(work, watchdog or Watchdog(), self._timeout, cure)

    def identify(self, name: str) -> RemoteWeights:
        """The weights that a base model's name or a tinker:// path stands for."""
        if not name.startswith("tinker://"):
            return RemoteWeights(name)
        run_id, _, checkpoint = name.removeprefix("tinker://").partition("/")
        if not checkpoint:
            raise InputError(f"{name} names no checkpoint; a path is tinker://RUN/weights/NAME")
        run = self.call(
            lambda: tinker.RestClient().get_training_run(run_id, "accessible").result(), cure=f"Check the path {name}"
        )
        state, sampler = (name, None) if checkpoint.startswith("weights/") else (None, name)
        return RemoteWeights(run.base_model, (run.user_metadata or {}).get("renderer_name"), state, sampler)

    def context_length(self, base_model: str) -> int:
        """Also refuses a model that the server does not offer. A server need not state a length."""
        if base_model not in self._offered:
            raise InputError(
                f"the Tinker server does not offer the model {base_model!r}. "
                f"It offers: {', '.join(sorted(self._offered))}"
            )
        return self._offered[base_model].max_context_length or sys.maxsize


def _ask_for_models() -> Any:
    return tinker.RestClient().get_server_capabilities().result()


def _call(work: Callable[[], T], watchdog: Watchdog, timeout: float, cure: str) -> T:
    try:
        return watchdog.run(work, timeout)
    except RtlgymError:
        raise
    except Stalled:
        cause = f"did not answer for {timeout:g} seconds"
    except Exception as error:  # The SDK and the cookbook raise built-in classes as well as their own.
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise
        cause = f"failed ({type(error).__name__}: {_one_line(str(error))})"
    place = f" at {url}" if (url := os.environ.get("TINKER_BASE_URL")) else ""
    raise ServerError(f"the Tinker server{place} {cause}. {cure}")


def _one_line(text: str) -> str:
    return " ".join(without_key(text).split())[:500]


class _Notices(logging.Handler):
    """The libraries' warnings, such as a pause for billing, without their tracebacks."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(f"Tinker: {_one_line(record.getMessage())}")
