"""Why a stored rollout failed, from its verdict alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import indent
from typing import Any

from rtlgym.episode import StopReason
from rtlgym.errors import InputError
from rtlgym.runs.folder import Run
from rtlgym.runs.log import Log
from rtlgym.verdict import Stage, Status

_BY_STATUS = {
    Status.NO_CODE: "no code",
    Status.REJECTED: "rejected",
    Status.RESOURCE_LIMIT: "resource limit",
    Status.UNTESTED: "untested",
    Status.UNSUPPORTED: "unsupported",
    Status.ERROR: "grader error",
}
_BY_PATTERN = {
    "reset": "reset behaviour",
    "early": "a cycle early",
    "late": "a cycle late",
    "unknown_value": "x on an output",
    "logic": "wrong logic",
}
_BY_FEEDBACK = {
    "The testbench accepts the correct designs": "misses a bug",
    "The testbench fails a correct design": "fails a correct design",
    "On a correct design, the testbench prints no": "no PASS line",
}
# The words of Icarus, Verilator and slang.
_BY_MESSAGE = {
    "unknown module": r"(?i)unknown module",
    "undeclared name": r"undeclared|Unable to bind|Could not find variable|is not defined|"
    r"before its declaration|No function",
    "declared twice": r"already (been )?declared|Duplicate declaration|redefinition of",
    "wrong kind of assignment": r"not a valid l-value|cannot be driven|"
    r"[Cc]annot (perform proc|assign to|mix)|multiple (drivers|cont)",
    "unsupported construct": r"sorry:",
    "syntax error": r"(?i)syntax error",
}
_EXAMPLE_KEYS = ("id", "step", "feedback", "completion")


def cause_of(row: Mapping[str, Any]) -> str | None:
    """The cause of a row of `rollouts.jsonl`, or None if it passed."""
    status = row["status"]
    if status == Status.PASSED:
        return None
    if row["stop_reason"] == StopReason.MAX_TOKENS and status in (Status.NO_CODE, Status.COMPILE_ERROR):
        return "cut off"
    if status == Status.COMPILE_ERROR:
        return "wrong ports" if row["stage"] == Stage.PORTS else _compile_cause(row["feedback"], row["messages"])
    if status == Status.MISMATCH:
        if row["mismatch"]:
            return _BY_PATTERN[row["mismatch"].get("pattern", "logic")]
        return next(
            (cause for start, cause in _BY_FEEDBACK.items() if row.get("feedback", "").startswith(start)),
            "failed checks",
        )
    return _BY_STATUS[status]


def _compile_cause(feedback: str, messages: str) -> str:
    """The first error decides, since the others often follow from it."""
    text = messages or feedback
    found = {cause: match.start() for cause, words in _BY_MESSAGE.items() if (match := re.search(words, text))}
    return min(found, key=found.__getitem__, default="other compile error")


def group_failures(rows: Iterable[Mapping[str, Any]], examples: int) -> list[dict[str, Any]]:
    """Each cause, commonest first, with its share of all the rows and examples from different problems."""
    counts: Counter[str | None] = Counter()
    shown: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows:
        counts[cause := cause_of(row)] += 1
        if cause and len(shown[cause]) < examples:
            shown[cause].setdefault(row["id"], {key: row[key] for key in _EXAMPLE_KEYS if key in row})
    return [
        {"cause": cause, "count": count, "share": count / counts.total(), "examples": list(shown[cause].values())}
        for cause, count in counts.most_common()
        if cause
    ]


def rollouts_of(folder: Path) -> Log:
    run = Run(folder)
    if run.config() is None or next(iter(run.rollouts), None) is None:
        raise InputError(f"{folder} holds no graded replies; give a folder that `rtlgym eval` or `train rl` wrote")
    return run.rollouts


def describe_failure(group: Mapping[str, Any]) -> str:
    examples = [indent(f"{example['id']}: {example['feedback']}", "      ") for example in group["examples"]]
    return "\n".join([f"{group['count']:>5} {group['cause']} ({group['share']:.1%} of all replies)", *examples])
