"""The rollouts that fit in the report. All are counted; a sample of each cause is shown, in bounded memory."""

import heapq
import json
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rtlgym.evaluation.failures import cause_of
from rtlgym.runs.log import Row

_SHOWN = ("id", "step", "group", "sample", "status", "stop_reason", "reward", "hinted", "masked", "mismatch")
_TEXTS = ("completion", "feedback", "messages")
_MOST_CHARS = 20_000
_FIRST_OF_EACH_CAUSE = 5


def choose_rollouts(rows: Iterable[Row], budget: int) -> dict[str, Any]:
    """The count of each cause, and rollouts that take at most `budget` bytes of the page with their prompts.

    `left_out` names the problems that have no rollout among them, so that a search for one finds no other instead.
    """
    causes: Counter[str] = Counter()
    prompts: dict[str, str] = {}
    users: Counter[str] = Counter()
    kept: list[tuple[int, int, int, Row]] = []
    size = 0
    for number, row in enumerate(rows, 1):
        causes[cause := cause_of(row) or "passed"] += 1
        if "prompt" in row:
            prompts[row["id"]] = _cut(row["prompt"])
        rank = _rank(row, number, row["id"] not in users, causes[cause] <= _FIRST_OF_EACH_CAUSE)
        users.setdefault(row["id"], 0)
        if size > 0.99 * budget and kept and rank < kept[0][0]:
            continue
        shown = _shown(row) | {"cause": cause, "line": number}
        heapq.heappush(kept, (rank, number, _size(shown), shown))
        size += _size(shown) + (0 if users[row["id"]] else _size([row["id"], prompts.get(row["id"])]))
        users[row["id"]] += 1
        while size > budget and kept:
            _, _, freed, dropped = heapq.heappop(kept)
            users[id := dropped["id"]] -= 1
            size -= freed + (0 if users[id] else _size([id, prompts.get(id)]))
    return {
        "causes": causes.most_common(),
        "rollouts": [shown for _, _, _, shown in sorted(kept, key=lambda entry: entry[1])],
        "prompts": [[id, prompts[id]] for id in +users if id in prompts],
        "left_out": [id for id, count in users.items() if not count],
    }


def _rank(row: Row, number: int, first_of_problem: bool, first_of_cause: bool) -> int:
    """The lowest ranks are dropped first. A hash makes the choice even, and the same at each refresh.

    Training keeps groups whole, since a reader compares their replies. An evaluation keeps a reply to each problem.
    """
    grouped = "group" in row
    priority = 2 if first_of_cause else int(first_of_problem and not grouped)
    return priority * 2**32 + zlib.crc32(json.dumps([row.get("step"), row["group"]] if grouped else number).encode())


def _shown(row: Row) -> Row:
    shown = {key: row[key] for key in _SHOWN if row.get(key) is not None}
    shown |= {key: _cut(row[key]) for key in _TEXTS if row.get(key)}
    if "turns" in row:
        shown["turns"] = [[turn["role"], _cut(turn["text"])] for turn in row["turns"]]
    return shown


def _cut(text: str) -> str:
    extra = len(text) - _MOST_CHARS
    return f"{text[:_MOST_CHARS]}\n[{extra:,} more characters are in rollouts.jsonl]" if extra > 0 else text


def _size(value: object) -> int:
    """In the page, each of these characters is a six-byte escape."""
    text = json.dumps(value, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&'"))
