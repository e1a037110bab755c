"""The native format: JSON Lines of `id`, `prompt`, and optionally a reference, a testbench and labels."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Json

from rtlgym.errors import InputError
from rtlgym.formats.extra_fields import extra_column
from rtlgym.formats.files import write_jsonl
from rtlgym.formats.testbench_task import TESTBENCH_TASK, as_testbench_task
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, Problem
from rtlgym.verilog.names import identifiers
from rtlgym.verilog.outline import Outline, Unit, outline

EXPECTED = ".expected"
"""The hidden file NAME.expected holds what the testbench must write to NAME."""

NO_DESIGN = "its reference holds no module with ports"


class Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    id: str
    prompt: str
    reference: str | None = None
    testbench: str | None = None
    pass_pattern: str | None = None
    top: str | None = None
    family: str | None = None
    difficulty: str | None = None
    context: dict[str, str | None] | None = None
    hidden: dict[str, str | None] | None = None
    reply: str | None = None
    input_limits: list[str] | None = None


class _TestbenchKeys(BaseModel):
    """Other files have columns of these names for other purposes, so they are read only in a testbench task's row."""

    task: str
    mutants: list[str] | Json[list[str]] | None = None
    """A cell of a CSV file holds the list as JSON."""


def problem_from(row: Mapping[str, Any]) -> Problem:
    problem = _design_problem(row)
    if not (isinstance(task := row.get("task"), str) and task == TESTBENCH_TASK):
        return problem
    if not problem.reference and not row.get("mutants"):
        return problem
    if not problem.reference:
        raise InputError("a testbench task needs the `reference` that its `mutants` are wrong versions of")
    return as_testbench_task(problem, _TestbenchKeys.model_validate(row).mutants or ())


def _design_problem(row: Mapping[str, Any]) -> Problem:
    fields = Row.model_validate(row)
    reference, testbench = ((text or "").strip() and text for text in (fields.reference, fields.testbench))
    top = (fields.top or "").strip() or None
    if top and not re.fullmatch(r"[A-Za-z_][\w$]*", top, re.ASCII):
        raise InputError(f"`top`: {top!r} is not a module's name")
    if fields.pass_pattern:
        if not testbench:
            raise InputError("`pass_pattern` needs a `testbench` whose output it can match")
        try:
            re.compile(fields.pass_pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"`pass_pattern` is not a regular expression: {error}") from error
    unsupported = None
    if reference and not top:
        parts = outline(reference)
        top = unit.name if (unit := choose_top(parts, testbench or "", fields.prompt)) else None
        if not top and not testbench:
            unsupported = "its reference has several top modules; name one in `top`" if parts.tops() else NO_DESIGN
    return Problem(
        id=fields.id,
        prompt=fields.prompt,
        check=CheckKind.TESTBENCH if testbench else CheckKind.TRACE if reference else CheckKind.COMPILE_ONLY,
        top=top,
        context=_files(fields.context),
        reference={DESIGN: reference} if reference else {},
        hidden={**_files(fields.hidden), TESTBENCH: testbench} if testbench else {},
        pass_pattern=fields.pass_pattern or None,
        family=fields.family or None,
        difficulty=fields.difficulty or None,
        input_limits=tuple(fields.input_limits or ()),
        unsupported=unsupported,
        reply=fields.reply or None,
    )


def choose_top(reference: Outline, testbench: str, prompt: str) -> Unit | None:
    """The reference's one top. Of several, the one that the testbench or else the prompt names."""
    tops = reference.tops()
    if testbench or len(tops) > 1:
        named = identifiers(testbench) if testbench else set(re.findall(r"[\w$]+", prompt))
        tops = [top for top in tops if top.name in named]
    return tops[0] if len(tops) == 1 else None


def _files(files: Mapping[str, str | None] | None) -> dict[str, str]:
    """A table gives each row the file names of all rows, with nulls."""
    return {name: text for name, text in (files or {}).items() if text is not None}


def can_hold(problem: Problem) -> bool:
    """Whether a row keeps the problem's test. It has no key for a harness, a stimulus, a header or an alias."""
    other_test = problem.check is CheckKind.HARNESS or (problem.check is CheckKind.TRACE and problem.hidden)
    return problem.targets == (DESIGN,) and not (other_test or problem.header or problem.top_alias)


def write_problems(problems: Iterable[Problem], path: Path | str) -> None:
    """Write problems that the format `can_hold`."""
    write_jsonl(map(_dumped, problems), path)


def _dumped(problem: Problem) -> dict[str, Any]:
    row = _row(problem).model_dump(exclude_none=True)
    if problem.check is CheckKind.MUTATION:
        row |= _TestbenchKeys(task=TESTBENCH_TASK, mutants=list(problem.mutants) or None).model_dump(exclude_none=True)
    return row | (extra_column(problem, problem_from(row)) if problem.module_test else {})


def _row(problem: Problem) -> Row:
    return Row(
        id=problem.id,
        prompt=problem.prompt,
        reference=problem.reference.get(DESIGN),
        testbench=problem.hidden.get(TESTBENCH),
        pass_pattern=problem.pass_pattern,
        top=problem.top,
        family=problem.family,
        difficulty=problem.difficulty,
        context=dict(problem.context) or None,
        hidden={name: text for name, text in problem.hidden.items() if name != TESTBENCH} or None,
        reply=problem.reply,
        input_limits=list(problem.input_limits) or None,
    )
