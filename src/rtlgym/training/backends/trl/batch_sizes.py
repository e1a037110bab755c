"""How a step's problems are split among processes, updates and forward passes."""

from rtlgym.errors import InputError
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import RlSettings


def batch_config(plan: Plan) -> dict[str, int]:
    """For TRL's configuration. A forward pass of RL holds one group, or a part of one."""
    settings, processes = plan.settings, join_processes().size
    problems = _divide(plan.batch_size, "problems of a step", processes, "processes", "--batch-size")
    if not isinstance(settings, RlSettings):
        rows = min(settings.micro_batch_size or problems, problems)
        passes = _divide(problems, "problems of a process", rows, "rows of a pass", "--micro-batch-size")
        return {"per_device_train_batch_size": rows, "gradient_accumulation_steps": passes}
    _divide(settings.replay_size or 0, "examples to replay", processes, "processes", "--replay-size")
    rows = min(settings.micro_batch_size or settings.group_size, settings.group_size)
    passes = _divide(settings.group_size, "rollouts of a group", rows, "rows of a pass", "--micro-batch-size")
    groups = _divide(problems, "groups of a process", settings.updates_per_step, "updates", "--updates-per-step")
    return {
        "per_device_train_batch_size": rows,
        "gradient_accumulation_steps": groups * passes,
        "steps_per_generation": problems * passes,
    }


def _divide(total: int, what: str, parts: int, by: str, flag: str) -> int:
    if total % parts:
        raise InputError(f"the {total} {what} are no multiple of the {parts} {by}; change {flag}")
    return total // parts
