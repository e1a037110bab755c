"""The training back ends, behind one protocol. To add one, add a folder that defines `BACKEND`, and a `BackendName`.

The command line imports this file and each folder's `__init__.py` before any work, so they import nothing heavy.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from rtlgym.policies.policy import Policy

if TYPE_CHECKING:
    from rtlgym.policies.context_window import ContextWindow
    from rtlgym.training.context import TrainingContext
    from rtlgym.training.plan import Plan
    from rtlgym.training.settings import DistillSettings, TrainSettings

BackendName = Literal["trl", "tinker"]

CurrentPolicy = Callable[[], AbstractContextManager[Policy]]
"""Lends the policy that has the newest weights, for one batch of episodes. Every process must ask together."""


class Model(Policy, Protocol):
    """A policy whose tokens we know, as training needs."""

    @property
    def chat(self) -> ContextWindow: ...


M = TypeVar("M", bound=Model)


class Backend(Protocol[M]):
    """Where weights live and are updated. A back end knows no Verilog."""

    def check_setup(self) -> None:
        """Refuse, at once, a process in which this back end cannot work."""

    def open_student(self, name: str, settings: TrainSettings) -> M:
        """The model to train. A finished stage's folder is a valid name."""

    def open_teacher(self, settings: DistillSettings) -> M:
        """The model that scores the student's tokens."""

    def check_plan(self, plan: Plan) -> None:
        """Refuse, before there is a run folder, a stage that this back end cannot carry out as it is set."""

    def adapter_rank(self, model: M) -> int | None:
        """The rank of the adapter that `model` has already, or None if it has none."""

    def choose_unset(self, settings: TrainSettings, model: M, stored: Mapping[str, Any]) -> TrainSettings:
        """`settings` with what they leave to the back end filled in. `stored` has those of a run that resumes."""

    def describe(self, model: M, settings: TrainSettings) -> str:
        """Where training runs, for a person."""

    def train(self, context: TrainingContext[M]) -> None:
        """Run the steps that remain, telling the log of each."""


def backend_named(name: BackendName) -> Backend[Any]:
    backend: Backend[Any] = import_module(f"{__name__}.{name}").BACKEND
    return backend
