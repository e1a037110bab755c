"""What each description requires beyond its testbench: `requirements.toml`, and the testbenches in `second/`."""

import hashlib
import re
import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rtlgym.problem import Problem

_SECOND = Environment(
    loader=PackageLoader(__package__, "second"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
)


def with_requirements(problem: Problem) -> Problem:
    """The problem with our further tests, if its description is the one that they were written from."""
    if not is_known_description(problem.id, problem.prompt):
        return problem
    entry = _requirements()[problem.id]
    return replace(
        problem,
        port_widths={name: int(width or 1) for name, width in re.findall(r"(\w+)(?::(\d+))?", entry["ports"])},
        exact_outputs=tuple(entry.get("exact", ())),
        # Some references are wrong at other values, so the second testbench tries those by itself.
        parameter_values=(),
        second_testbench=_second_testbench(problem.id, problem.top),
        prompt_fault=entry.get("fault"),
    )


def is_known_description(design: str, description: str) -> bool:
    return bool(_requirements().get(design, {}).get("description") == fingerprint(description))


def fingerprint(description: str) -> str:
    """A hash of a description's words, however they are spaced or saved."""
    return hashlib.sha256(" ".join(re.findall(r"\w+", description, re.ASCII)).encode()).hexdigest()[:8]


def packaged_text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def _second_testbench(design: str, top: str | None) -> str | None:
    if f"{design}.sv" not in _SECOND.list_templates():
        return None
    entry = _requirements()[design]
    text = _SECOND.get_template("frame.sv").render(design=design, top=top, settings=entry.get("parameters", [{}]))
    return f"{text}\n{packaged_text(entry['adds'])}" if "adds" in entry else text


@cache
def _requirements() -> dict[str, dict[str, Any]]:
    return tomllib.loads(packaged_text("requirements.toml"))
