"""The processes that `accelerate launch` started for one stage. Without it, this process is the only one.

Each plays and trains on its share of a step. All see all of the step's episodes, so their curricula agree. Only the
main process writes the run folder and speaks.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import TypeVar

from rtlgym.progress import silence
from rtlgym.tools.cores import tame_threads

T = TypeVar("T")

TIMEOUT = timedelta(hours=24)
"""How long a process waits for the others. NCCL's ten minutes are less than an audit or long replies can take."""


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[T]) -> list[T]:
        return list(items[len(items) * self.rank // self.size : len(items) * (self.rank + 1) // self.size])

    def gather(self, items: list[T]) -> list[T]:
        """The items of every process, in order of rank. It returns once all have called it."""
        if self.size == 1:
            return items
        from accelerate.utils import gather_object

        return list(gather_object(items))

    def wait(self) -> None:
        self.gather([])


def is_launched() -> bool:
    return os.environ.get("WORLD_SIZE", "1") != "1"


@cache
def join_processes() -> ProcessGroup:
    """Call this before a model loads: it also picks this process's GPU."""
    if not is_launched():
        return ProcessGroup()
    tame_threads()
    import torch
    from accelerate import PartialState

    state = PartialState(cpu=not torch.cuda.is_available(), timeout=TIMEOUT)
    if not state.is_main_process:
        silence()
    return ProcessGroup(state.process_index, state.num_processes)
