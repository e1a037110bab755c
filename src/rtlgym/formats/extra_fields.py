"""The `rtlgym` column of a native row: whatever of a problem the other columns cannot hold, as one JSON text."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from rtlgym.errors import InputError
from rtlgym.problem import Problem

COLUMN = "rtlgym"

_FORMAT_VERSION = 1
_START = '{"format_version": '
_PROBLEM = TypeAdapter(Problem)


def extra_column(problem: Problem, read_back: Problem) -> dict[str, str]:
    """What must be added to a row that reads as `read_back`, for it to read as `problem`."""
    plain = asdict(read_back)
    fields = {name: value for name, value in asdict(problem).items() if value != plain[name]}
    return {COLUMN: json.dumps({"format_version": _FORMAT_VERSION, "fields": fields})} if fields else {}


def with_extra_fields(problem: Problem, row: Mapping[str, Any]) -> Problem:
    """A column of that name that we did not write changes nothing."""
    cell = row.get(COLUMN)
    if not isinstance(cell, str) or not cell.startswith(_START):
        return problem
    try:
        stored = json.loads(cell)
        if stored["format_version"] <= _FORMAT_VERSION:
            return _PROBLEM.validate_python(asdict(problem) | stored["fields"])
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"`{COLUMN}` is not as `rtlgym export-problems` wrote it; export the problem again") from error
    raise InputError(f"`{COLUMN}` was written by a newer rtlgym; upgrade rtlgym to read it")
