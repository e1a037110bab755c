"""The `pass-rate` reward in the shape that TRL's `GRPOTrainer` calls."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic import ValidationError

from rtlgym.errors import InputError
from rtlgym.formats import native
from rtlgym.grading.shared_grader import shared_grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.progress import notice
from rtlgym.rewards import Reward, RewardName

_COLUMNS = ("reference", "testbench", "pass_pattern", "top", "context", "hidden")
_REWARD = Reward(RewardName.PASS_RATE)


def verilog_reward_func(completions: Sequence[Any], **kwargs: Any) -> list[float | None]:
    """The share of its test's checks that each completion passes: 0 if it does not compile, 0.5 if there is no test.

    A completion is a string or a list of chat messages. The native format's columns are each optional, as a list or as
    one value for all. Other keywords are ignored. None means that the grader failed or the problem is broken, and TRL
    leaves that sample out.
    """
    if isinstance(completions, str):
        raise InputError("completions must be a list, with one string or list of messages for each")
    count = len(completions)
    columns = {name: _column(name, kwargs.get(name), count) for name in _COLUMNS}
    for name in ("context", "hidden"):  # Other data sets use these names for other things.
        columns[name] = [cell if isinstance(cell, Mapping) else None for cell in columns[name]]
    columns |= {"id": [""] * count, "prompt": _prompts(kwargs, count)}
    rows = (json.dumps({name: cells[index] for name, cells in columns.items()}, default=str) for index in range(count))
    answers = list(zip(map(_problem, rows), map(_text, completions), strict=True))
    if any(problem.check is CheckKind.COMPILE_ONLY for problem, _ in answers):
        _warn_of_no_test()
    verdicts = list(shared_grader(_REWARD).grade_many(answers))
    if failed := [verdict for verdict in verdicts if not verdict.judged]:
        notice(f"rtlgym: {len(failed)} of {len(verdicts)} completions got no reward. {failed[0].feedback}")
    return [_REWARD(verdict) for verdict in verdicts]


@cache
def _warn_of_no_test() -> None:
    """Once, since a trainer calls at every step."""
    notice("rtlgym: a row has no `reference` or `testbench`, so any design that compiles earns 0.5 on it.")


def _column(name: str, value: Any, length: int) -> list[Any]:
    # pandas and NumPy give lists on request.
    value = value.tolist() if hasattr(value, "tolist") else value
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    values = list(value) if is_list else [value] * length
    if len(values) != length:
        raise InputError(f"`{name}` has {len(values)} values for {length} completions")
    # pandas marks an empty cell with NaN.
    return [None if item != item else item for item in values]


def _prompts(columns: Mapping[str, Any], length: int) -> list[str]:
    """TRL passes the column `prompt` as `prompts`. It only helps to find the top, so any shape will do."""
    value = columns.get("prompt", columns.get("prompts"))
    values = value if isinstance(value, list) and len(value) == length else [value] * length
    return [item if isinstance(item, str) else str(item or "").replace("\\n", " ") for item in values]


@lru_cache(4096)
def _problem(row: str) -> Problem:
    """The row is JSON, so that a group's equal rows are read once."""
    try:
        return native.problem_from(json.loads(row))
    except ValidationError as error:
        raise InputError(f"`{error.errors()[0]['loc'][0]}`: {error.errors()[0]['msg']}") from error


def _text(completion: Any) -> str:
    """The last thing that the assistant said."""
    if completion is None or isinstance(completion, str):
        return completion or ""
    messages = [completion] if isinstance(completion, dict) else completion
    said = [message.get("content") for message in messages if message.get("role", "assistant") == "assistant"]
    content = next((content for content in reversed(said) if content), "")
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
