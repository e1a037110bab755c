"""Reading problems from a path or a hub name. The format is recognised from the content."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats import (
    chipbench,
    correctbench,
    cvdp,
    exported,
    native,
    repository,
    rtl_opt,
    rtllm,
    tables,
    training_sets,
    verilog_eval,
)
from rtlgym.formats.extra_fields import COLUMN
from rtlgym.formats.files import at_line
from rtlgym.formats.repository.build_lists import SOURCES, rank
from rtlgym.formats.repository.tree import files_under
from rtlgym.problem import Problem
from rtlgym.progress import notice

_OUR_COLUMNS = ("task", "mutants", "compare", COLUMN)
_ROWS_FOR_LAYOUT = 20
_ROWS_BETWEEN_NOTICES = 10_000


def read_problems(path: Path | str, ids: Sequence[str] = ()) -> list[Problem]:
    """`ids` are patterns that let a reader skip work. It may still give problems that match none."""
    path = Path(path)
    if path.is_dir():
        problems = list(_read_folder(path, ids))
    else:
        is_verilog = (path.suffix.lower() in SOURCES or rank(path) is not None) and path.is_file()
        problems = list(repository.read(path, ids) if is_verilog else _read_table(path))
    if not problems:
        raise InputError(f"{path} holds no problems")
    for name, count in Counter(problem.id for problem in problems).most_common(1):
        if count > 1:
            raise InputError(f"{path}: {count} problems have the id {name!r}")
    return problems


def _read_folder(folder: Path, ids: Sequence[str]) -> Iterable[Problem]:
    if _is_verilog_eval(folder):
        return verilog_eval.read_v2(folder)
    if chipbench.data_sets(folder):
        return chipbench.read(folder)
    if rtl_opt.designs(folder):
        return rtl_opt.read(folder)
    if rtllm.design_folders(folder):
        return rtllm.read(folder)
    inside = [path for path in sorted(folder.iterdir()) if _is_verilog_eval(path) or rtllm.design_folders(path)]
    files = list(files_under(folder))
    if not inside and any(path.suffix.lower() in SOURCES or rank(path) is not None for path in files):
        return repository.read(folder, ids)
    inside += [path for path in files if tables.SUFFIXES & set(path.suffixes)]
    names = ", ".join(str(path.relative_to(folder)) for path in inside[:12])
    hint = f" Name one of these inside it: {names}" if inside else ""
    raise InputError(f"{folder} is not a VerilogEval v2 or RTLLM folder, or one of your own Verilog.{hint}")


def _is_verilog_eval(folder: Path) -> bool:
    """Users' own folders may hold a `*_test.sv` too, so a second sign is needed."""
    return verilog_eval.is_v2(folder) and any(chain(folder.glob("*_prompt.txt"), folder.glob("Prob[0-9]*_ref.sv")))


def _read_table(path: Path) -> Iterator[Problem]:
    """The first row with known columns decides the layout."""
    rows, counted = tables.read_rows(path)
    head = list(islice(rows, _ROWS_FOR_LAYOUT))
    if head and correctbench.recognises(head[0][1]):
        yield from correctbench.read(path)
        return
    if head and verilog_eval.is_v1(head[0][1]):
        yield from verilog_eval.read_v1(path)
        return
    known = (row for _, row in head if training_sets.layout_of(row) or row.keys() >= {"id", "prompt"})
    first = next(known, {})
    layout = None if cvdp.recognises(first) else training_sets.layout_of(first)
    places: dict[str, int] = {}
    unverified = 0
    for count, (number, row) in enumerate(chain(head, rows), 1):
        if layout and training_sets.is_unverified(row):
            unverified += 1
            continue
        with at_line(path, number, counted):
            problem = training_sets.problem_from(row, layout, count) if layout else _strict_problem(row)
            while layout and problem.id in places:
                problem = replace(problem, id=f"{problem.id}-row-{count}")
            if places.setdefault(problem.id, number) != number:
                raise InputError(f"the id {problem.id!r} is already on {counted} {places[problem.id]}")
        if count % _ROWS_BETWEEN_NOTICES == 0:
            notice(f"Read {count:,} rows of {path}")
        yield problem
    if unverified:
        notice(f"Left out {unverified:,} rows of {path} whose `verified` is false.")
    if not any(cvdp.recognises(row) for _, row in head):
        read = {*layout, *training_sets.OTHER_COLUMNS} if layout else {*native.Row.model_fields, *_OUR_COLUMNS}
        _report_ignored(path, {column for _, row in head for column, cell in row.items() if cell is not None}, read)


def _report_ignored(path: Path, columns: set[str], read: set[str]) -> None:
    def with_hint(column: str) -> str:
        near = get_close_matches(column.lower(), sorted(read - columns), 1, 0.8)
        hint = "--system-prompt sets one" if column == "system" else f"did you mean `{near[0]}`?" if near else ""
        return f"`{column[:60]}`" + (f" ({hint})" if hint else "")

    if ignored := sorted(columns - read):
        notice(f"{path}: these columns are ignored: {', '.join(map(with_hint, ignored[:20]))}.")


def _strict_problem(row: Mapping[str, object]) -> Problem:
    if cvdp.recognises(row):
        return cvdp.problem_from(row)
    if not row.keys() & {"id", "prompt"}:
        known = "; ".join(map(" and ".join, [("id", "prompt"), *training_sets.LAYOUTS]))
        raise InputError(f"the columns {str(list(row))[:200]} fit no layout. Name them as one of: {known}")
    return exported.problem_from(row)
