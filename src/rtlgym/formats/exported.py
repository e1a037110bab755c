"""Any problems as one file of native rows that needs no other file, and reading a row with all of its keys."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtlgym.errors import InputError
from rtlgym.formats import native
from rtlgym.formats.extra_fields import extra_column, with_extra_fields
from rtlgym.formats.files import write_jsonl
from rtlgym.formats.handshakes import find_channels, what_is_compared
from rtlgym.formats.interfaces import port_directions
from rtlgym.formats.repository.source_file import units_in
from rtlgym.module_test import ModuleTest
from rtlgym.problem import DESIGN, Problem


def write_exported(problems: Iterable[Problem], path: Path) -> None:
    write_jsonl(map(_row, problems), path)


def _row(problem: Problem) -> dict[str, Any]:
    row = {
        "id": problem.id,
        "prompt": problem.prompt,
        "top": problem.top,
        "reference": problem.reference.get(DESIGN),
        "context": dict(problem.context),
    }
    return row | extra_column(problem, native.problem_from(row))


def problem_from(row: Mapping[str, Any]) -> Problem:
    """As `native.problem_from`, with what the row's `rtlgym` and `compare` keys add."""
    return _with_comparison(with_extra_fields(native.problem_from(row), row), row)


def _with_comparison(problem: Problem, row: Mapping[str, Any]) -> Problem:
    """A row whose `compare` is `protocol` or `transactions` is tested as a repository's module is."""
    if (comparison := row.get("compare")) not in ("protocol", "transactions"):
        return problem
    units = units_in("\n".join((*problem.context.values(), *problem.reference.values())))
    if not (top := next((unit for unit in units if unit.name == problem.top), None)):
        return problem
    directions = port_directions(top, units, problem.defines)
    channels, in_order = find_channels(directions), comparison == "transactions"
    if in_order and not any(directions[channel.valid] == "output" for channel in channels):
        raise InputError(f"`compare`: {problem.top} has no output channel whose transactions could be compared")
    prompt = f"{problem.prompt.rstrip()}\n\n{what_is_compared(channels, directions, in_order)}".strip()
    return replace(problem, prompt=prompt, module_test=ModuleTest(channels, in_order))
