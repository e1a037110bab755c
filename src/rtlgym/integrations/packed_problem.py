"""A whole problem as text, which another trainer carries in its data, so that a worker needs no other file."""

import json
from dataclasses import asdict
from functools import lru_cache

from pydantic import TypeAdapter

from rtlgym.errors import InputError
from rtlgym.problem import Problem

PACKED_COLUMN = "rtlgym_problem"
"""Where TRL's rows hold it."""

_FORMAT_VERSION = 1
_PROBLEM = TypeAdapter(Problem)


def pack(problem: Problem) -> str:
    return json.dumps({"format_version": _FORMAT_VERSION, "problem": asdict(problem) | {"reply": None}})


@lru_cache(256)
def unpack(text: str, place: str) -> Problem:
    """`place` says where the text was found, for a message."""
    try:
        packed = json.loads(text)
        if packed["format_version"] <= _FORMAT_VERSION:
            return _PROBLEM.validate_python(packed["problem"])
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"`{place}` is not one that `rtlgym export-problems` wrote") from error
    raise InputError(f"`{place}` was written by a newer rtlgym; upgrade rtlgym to read it")
