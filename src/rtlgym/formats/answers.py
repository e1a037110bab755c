"""Answers: rows of `id` and `completion`, TuRTLe's nested lists, or a folder of Verilog files.

An id may repeat, and other keys are ignored.
"""

import difflib
import json
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict

from rtlgym.errors import InputError
from rtlgym.formats.answer_folders import Find, read_answer_folder
from rtlgym.formats.files import at_line, read_json_list, read_jsonl
from rtlgym.problem import Problem


class _Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    completion: str | None
    """Null where a model gave no reply."""


def _read(path: Path, find: Find) -> Iterator[tuple[str, str, str]]:
    """Each answer's place, id and reply."""
    if path.is_dir():
        yield from ((str(path), *answer) for answer in read_answer_folder(path, find))
        return
    # A pipe can be read only once, so it is taken for JSON Lines.
    listed = read_json_list(path, nested=True) if path.is_file() else None
    counted = "line" if listed is None else "row"
    for number, row in read_jsonl(path) if listed is None else enumerate(listed, 1):
        with at_line(path, number, counted):
            answer = _Answer.model_validate(_other_names(row) | row)
        yield f"{path}, {counted} {number}", answer.id, answer.completion or ""


def _other_names(row: dict[str, Any]) -> dict[str, Any]:
    """VerilogEval v1 has `task_id`. TuRTLe has `generation`, and names a problem by the path of its test."""
    names = {ours: row[theirs] for theirs, ours in (("task_id", "id"), ("generation", "completion")) if theirs in row}
    if "id" not in names and isinstance(row.get("test_path"), str):
        test = PurePosixPath(row["test_path"].replace("\\", "/"))
        names["id"] = test.stem.removesuffix("_test") if test.stem.endswith("_test") else test.parent.name
    return names


class Answers:
    """Each reply of a file with its problem, in order, for one reader at a time.

    The whole file is checked before anything is graded. It may be a pipe and may be large, so a copy waits on disk.
    """

    def __init__(self, path: Path | str, find: Find, ids: Iterable[str] = ()) -> None:
        """`ids` are those to suggest in place of one that `find` does not know."""
        self._find, self._count = find, 0
        self._copy = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115 - it lives as long as this object
        weakref.finalize(self, self._copy.close)
        for place, problem_id, reply in _read(Path(path), find):
            if find(problem_id) is None:
                hint = "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(problem_id, ids, 1))
                raise InputError(f"{place}: no problem has the id {problem_id!r}{hint}")
            print(json.dumps([problem_id, reply]), file=self._copy)
            self._count += 1
        if not self._count:
            raise InputError(f"{path} holds no answers")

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
