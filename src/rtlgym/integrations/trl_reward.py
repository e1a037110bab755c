"""rtlgym's rewards in the shape that TRL's `GRPOTrainer` calls."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from pydantic import ValidationError

from rtlgym.errors import InputError
from rtlgym.formats import exported, extra_fields
from rtlgym.integrations.messages import last_reply, open_end, said_by
from rtlgym.integrations.packed_problem import PACKED_COLUMN, unpack
from rtlgym.integrations.scoring import Scoring
from rtlgym.policies import reasoning
from rtlgym.problem import CheckKind, Problem
from rtlgym.progress import notice
from rtlgym.rewards import Reward, RewardName
from rtlgym.verdict import Verdict

_COLUMNS = ("reference", "testbench", "pass_pattern", "top", "context", "hidden", "task")
_TEXT_COLUMNS = ("compare", extra_fields.COLUMN)
_LIST_COLUMNS = ("input_limits", "mutants")


@dataclass(frozen=True)
class GradedBatch:
    """One call of a reward function."""

    function: "RewardFunction"
    problems: Sequence[Problem]
    replies: Sequence[str]
    verdicts: Sequence[Verdict]
    rewards: Sequence[float | None]
    columns: Mapping[str, Any]


listeners: list[Callable[[GradedBatch], None]] = []
"""They hear of every call. TRL's callbacks have no other way to learn of completions."""


class RewardFunction:
    """A class and no closure, since TRL may pickle it."""

    def __init__(self, scoring: Scoring, name: str) -> None:
        self.scoring, self.__name__ = scoring, name

    def __call__(self, completions: Sequence[Any], **columns: Any) -> list[float | None]:
        if isinstance(completions, str):
            raise InputError("completions must be a list, with one string or list of messages for each")
        problems, replies = _problems(columns, len(completions)), _replies(completions, columns)
        if any(problem.check is CheckKind.COMPILE_ONLY for problem in problems):
            _warn_of_no_test()
        verdicts = list(self.scoring.grader.grade_many(zip(problems, replies, strict=True)))
        if failed := [verdict for verdict in verdicts if not verdict.judged]:
            notice(f"rtlgym: {len(failed)} of {len(verdicts)} completions got no reward. {failed[0].feedback}")
        rewards = list(map(self.scoring.reward, verdicts))
        for listener in listeners:
            listener(GradedBatch(self, problems, replies, verdicts, rewards, columns))
        return rewards


def reward_func(name: str = Reward.name, **settings: Any) -> RewardFunction:
    """A reward function for TRL. `settings` are coefficients of `Reward` and fields of `GraderSettings`.

    It takes `completions`, each a string or a list of chat messages, and by keyword TRL's `prompts` and the native
    format's columns, each optional, as a list or as one value for all. Other keywords are ignored. A reward of None
    means that the grader failed or the problem is broken, and TRL leaves that sample out.
    """
    scoring = Scoring.of(name, settings)
    return RewardFunction(scoring, "rtlgym_" + name.rpartition(":")[2].replace("-", "_"))


_PASS_RATE = RewardFunction(Scoring.of(RewardName.PASS_RATE, {}), "verilog_reward_func")


def verilog_reward_func(completions: Sequence[Any], **kwargs: Any) -> list[float | None]:
    """The share of its test's checks that each completion passes: 0 if it does not compile, 0.5 if there is no test.

    This is `reward_func("pass-rate")`. Where an output seldom changes, a constant earns most of it, and RL learns to
    write constants. Prefer `reward_func("staged")`.
    """
    return _PASS_RATE(completions, **kwargs)


@cache
def _warn_of_no_test() -> None:
    """Once, since a trainer calls at every step."""
    notice("rtlgym: a row has no `reference` or `testbench`, so on it all designs that compile earn the same.")


def _problems(columns: Mapping[str, Any], count: int) -> list[Problem]:
    if columns.get(PACKED_COLUMN) is not None:
        return [unpack(text, PACKED_COLUMN) for text in _column(PACKED_COLUMN, columns[PACKED_COLUMN], count)]
    table = {name: _column(name, columns.get(name), count) for name in _COLUMNS}
    # Other data sets use some of these names for other things.
    for name in ("context", "hidden"):
        table[name] = [cell if isinstance(cell, Mapping) else None for cell in table[name]]
    for name in _TEXT_COLUMNS:
        table[name] = [cell if isinstance(cell, str) else None for cell in _by_row(columns.get(name), count)]
    for name in _LIST_COLUMNS:
        table[name] = [cell if isinstance(cell, list) else None for cell in _by_row(columns.get(name), count, str)]
    prompts = _by_row(columns.get("prompt", columns.get("prompts")), count, Mapping)
    table |= {"id": [""] * count, "prompt": ["\n\n".join(said_by("user", prompt)) for prompt in prompts]}
    rows = ({name: cells[index] for name, cells in table.items()} for index in range(count))
    return [_problem(json.dumps(row, default=str)) for row in rows]


@lru_cache(4096)
def _problem(row: str) -> Problem:
    """The row is JSON, so that a group's equal rows are read once."""
    try:
        return exported.problem_from(json.loads(row))
    except ValidationError as error:
        raise InputError(f"`{error.errors()[0]['loc'][0]}`: {error.errors()[0]['msg']}") from error


def _replies(completions: Sequence[Any], columns: Mapping[str, Any]) -> list[str]:
    """Each completion's text. It starts with `<think>` if it was cut off inside a thought that its prompt opened."""
    prompts = _by_row(columns.get("prompts", columns.get("prompt")), len(completions), Mapping)
    replies = list(map(last_reply, completions))
    # TRL passes chat prompts before their template, and no tokenizer. `log_metric` is a method of the trainer.
    trainer = getattr(columns.get("log_metric"), "__self__", None)
    tokenizer = getattr(trainer, "processing_class", None)
    if not (tokenizer and prompts and isinstance(prompts[0], list) and "completion_ids" in columns):
        return list(map(reasoning.with_opening, map(open_end, prompts), replies))
    switches = getattr(trainer, "chat_template_kwargs", None) or {}
    rendered = tokenizer.apply_chat_template(prompts, tokenize=False, add_generation_prompt=True, **switches)
    # TRL may have taken a finished thought out of the message, so only the tokens say whether it closed.
    closed = (reasoning.CLOSE in text for text in tokenizer.batch_decode(columns["completion_ids"]))
    return [
        reply if done else reasoning.with_opening(prompt, reply)
        for prompt, reply, done in zip(rendered, replies, closed, strict=True)
    ]


def _column(name: str, value: Any, length: int) -> list[Any]:
    value = _plain(value)
    values = value if isinstance(value, list) else [value] * length
    if len(values) != length:
        raise InputError(f"`{name}` has {len(values)} values for {length} completions")
    # pandas marks an empty cell with NaN.
    return [None if item != item else item for item in values]


def _by_row(value: Any, length: int, *parts: type) -> list[Any]:
    """One cell for each completion. A list of `parts`, such as a prompt's messages, is one cell for all."""
    value = _plain(value)
    by_row = isinstance(value, list) and len(value) == length and not any(isinstance(item, parts) for item in value)
    return list(map(_plain, value)) if by_row else [value] * length


def _plain(value: Any) -> Any:
    """Any kind of sequence as a list. pandas and NumPy give lists on request."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else value
