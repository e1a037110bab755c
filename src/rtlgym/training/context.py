"""All that a back end is given to run a stage."""

from dataclasses import dataclass
from typing import Generic

from rtlgym.grading.grader import Grader
from rtlgym.runs.folder import Checkpoint, Run
from rtlgym.training.backends import M
from rtlgym.training.log import TrainingLog
from rtlgym.training.plan import Plan


@dataclass(frozen=True)
class TrainingContext(Generic[M]):
    plan: Plan
    model: M
    teacher: M | None
    grader: Grader
    run: Run
    log: TrainingLog
    checkpoint: Checkpoint | None
    """Where a resumed run goes on from."""
