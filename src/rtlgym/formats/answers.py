"""Answers: JSON Lines of `id` and `completion`. An id may repeat, and other keys are ignored."""

import difflib
import json
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from rtlgym.errors import InputError
from rtlgym.formats.files import at_line, read_jsonl
from rtlgym.problem import Problem


class _Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    completion: str | None
    """Null where a model gave no reply."""


def _read(path: Path | str) -> Iterator[tuple[int, str, str]]:
    """Each answer's line number, id and reply."""
    empty = True
    for number, row in read_jsonl(path):
        with at_line(path, number):
            # `task_id` is VerilogEval v1's name for it.
            answer = _Answer.model_validate({"id": row["task_id"], **row} if "task_id" in row else row)
        empty = False
        yield number, answer.id, answer.completion or ""
    if empty:
        raise InputError(f"{path} holds no answers")


class Answers:
    """Each reply of a file with its problem, in order, for one reader at a time.

    The whole file is checked before anything is graded. It may be a pipe and may be large, so a copy waits on disk.
    """

    def __init__(self, path: Path | str, find: Callable[[str], Problem | None], ids: Iterable[str] = ()) -> None:
        """`ids` are those to suggest in place of one that `find` does not know."""
        self._find, self._count = find, 0
        self._copy = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115 - it lives as long as this object
        weakref.finalize(self, self._copy.close)
        for number, problem_id, reply in _read(path):
            if find(problem_id) is None:
                hint = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(problem_id, ids, 1))
                raise InputError(f"{path}, line {number}: no problem has the id {problem_id!r}{hint}")
            print(json.dumps([problem_id, reply]), file=self._copy)
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[Problem, str]]:
        self._copy.seek(0)
        for problem_id, reply in map(json.loads, self._copy):
            problem = self._find(problem_id)
            assert problem is not None
            yield problem, reply


def read_answers(path: Path | str, problems: Iterable[Problem]) -> Answers:
    by_id = {problem.id: problem for problem in problems}
    return Answers(path, by_id.get, by_id)
