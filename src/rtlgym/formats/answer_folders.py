"""A folder of Verilog files as answers. A file belongs to the problem that it or a folder above it is named after.

That covers `ID.v`, RTLLM's `t1/ID.v`, and VerilogEval's `ID/ID_sample01.sv`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats.files import read_text
from rtlgym.problem import Problem
from rtlgym.progress import notice

_SAMPLE_NUMBER = re.compile(r"[_.-](?:sample|trial|t)?[_-]?\d+$", re.IGNORECASE)
_NO_ANSWER = re.compile(r"(^|_)(tb|test|testbench|ref|reference|verified)(_|$)", re.IGNORECASE)

Find = Callable[[str], Problem | None]


def read_answer_folder(folder: Path, find: Find) -> Iterator[tuple[str, str]]:
    """Each answer's id and reply, with numbered files and folders in the order of their numbers."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in (".v", ".sv"))
    files = [file for file in found if (folder / file).is_file() and not any(p.startswith(".") for p in file.parts)]
    if not files:
        raise InputError(f"{folder} holds no .v or .sv file. For an evaluation's folder, name its rollouts.jsonl")
    answers: dict[tuple[str, Path], dict[str, Path]] = defaultdict(dict)
    others = []
    for file in sorted(files, key=_numbers_in_order):
        problem = _problem_of(file, find)
        target = _target_of(file, problem) if problem else None
        if problem is None or target is None:
            others.append(file)
        else:
            answers[problem.id, file.parent if target else file][target] = folder / file
    if not answers:
        raise InputError(f"no file in {folder}, such as {others[0]}, is named after a problem's id, as in ID.sv")
    if others:
        shown = ", ".join(map(str, others[:3])) + ", ..." * (len(others) > 3)
        notice(f"Left out {len(others)} of {len(files)} files in {folder}, which answer no problem: {shown}")
    for (problem_id, _), parts in answers.items():
        yield problem_id, _as_reply({target: read_text(path) for target, path in parts.items()})


def _problem_of(file: Path, find: Find) -> Problem | None:
    """An id may hold slashes, so each ending of the path is tried."""
    stem = file.with_suffix("").as_posix()
    for path in (stem, _SAMPLE_NUMBER.sub("", stem), *(parent.as_posix() for parent in file.parents[:-1])):
        parts = path.split("/")
        if problem := next(filter(None, (find("/".join(parts[start:])) for start in range(len(parts)))), None):
            return problem
    return None


def _target_of(file: Path, problem: Problem) -> str | None:
    """Which of several targets the file is, or "" if it is a whole answer, or None if it is a test or a reference."""
    if len(problem.targets) > 1:
        return next((target for target in problem.targets if Path(target).name == file.name), None)
    wanted = Path(problem.targets[0]).stem == file.stem
    return "" if wanted or not _NO_ANSWER.search(file.stem.replace(Path(problem.id).name, "")) else None


def _as_reply(files: dict[str, str]) -> str:
    if "" not in files:
        return json.dumps({"code": [{name: text} for name, text in files.items()]})
    text = files[""]
    is_reply = not text.strip() or any(mark in text for mark in ("```", "[BEGIN]", "</think>"))
    return text if is_reply else f"```verilog\n{text.rstrip()}\n```"


def _numbers_in_order(file: Path) -> list[int | str]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", file.as_posix()))]
