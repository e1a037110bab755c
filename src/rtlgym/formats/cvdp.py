"""CVDP rows, agentic and non-agentic, in the v1.0 and v1.1 layouts.

An agentic row's `system_message` is left out: it describes shell tools that a reply does not have.
"""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated, Any

import whatthepatch
from pydantic import BaseModel, BeforeValidator, Field
from whatthepatch.exceptions import WhatThePatchException

from rtlgym.errors import InputError
from rtlgym.formats.cvdp_harness import COMPOSE_FILE, read_harness
from rtlgym.problem import DESIGN, CheckKind, OfficialTest, Problem

_Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
_Files = Annotated[dict[str, _Text], BeforeValidator(lambda files: {} if files is None else files)]

_SCORED_WITHOUT_TOOLS = {"cid006": "BLEU", "cid008": "BLEU", "cid009": "a judging model", "cid010": "a judging model"}


class _Message(BaseModel):
    prompt: _Text = ""
    context: _Files = {}


class _Row(BaseModel):
    id: str = Field(min_length=1)
    categories: list[str] | None = None
    harness: Annotated[_Files, BeforeValidator(lambda h: h.get("files", h) if isinstance(h, dict) else h)]


class _NonAgenticRow(_Row):
    input: _Message
    output: _Message


class _AgenticRow(_Row, _Message):
    patch: _Files


def recognises(row: Mapping[str, Any]) -> bool:
    return "harness" in row


def problem_from(row: Mapping[str, Any]) -> Problem:
    parsed = (_NonAgenticRow if "input" in row else _AgenticRow).model_validate(row)
    if isinstance(parsed, _AgenticRow):
        prompt, context = parsed.prompt, parsed.context
        solution = {name: _patched(name, context.get(name, ""), diff) for name, diff in parsed.patch.items()}
    else:
        prompt, context, solution = parsed.input.prompt, parsed.input.context, parsed.output.context
    categories = parsed.categories or []
    category = next((word for word in categories if word.startswith("cid")), None)
    harness = read_harness(parsed.harness) if COMPOSE_FILE in parsed.harness else None
    if category in _SCORED_WITHOUT_TOOLS:
        unsupported: str | None = f"it is a comprehension question, scored by {_SCORED_WITHOUT_TOOLS[category]}"
    elif harness is None:
        unsupported = f"it has no {COMPOSE_FILE}, so no test can judge an answer"
    else:
        unsupported = harness.unsupported or (None if solution else "it names no file for an answer to write")
    targets = tuple(solution) if unsupported else _tested(solution, parsed.harness)
    written = {name: solution[name] or context.get(name, "") for name in targets}
    shims = harness.shims if harness else ()
    guards = {
        "synthesis-must-succeed": harness and any("yosys" in service.tools for service in harness.services),
        "untested-target": len(targets) < len(solution),
    }
    return Problem(
        id=parsed.id,
        prompt=prompt,
        check=CheckKind.HARNESS,
        top=harness.top if harness else None,
        targets=targets or (DESIGN,),
        context={name: text for name, text in context.items() if text or name not in targets},
        hidden=parsed.harness,
        reference=written if any(solution[name] for name in targets) else {},
        defines=harness.defines if harness else (),
        repairs=() if unsupported else (*shims, *(name for name in guards if guards[name])),
        family=re.sub(r"_\d+$", "", parsed.id),
        category=category,
        difficulty=next((word for word in categories if word != category), None),
        unsupported=unsupported,
        official=OfficialTest("cvdp", repairs=() if unsupported else shims),
    )


def _patched(name: str, original: str, diff: str) -> str:
    """The whole file, or nothing where the row withholds its solution."""
    if not diff.strip():
        return ""
    try:
        patches = [patch for patch in whatthepatch.parse_patch(diff) if patch.changes]
        if len(patches) != 1:
            raise InputError(f"the patch for {name} is not a unified diff of one file")
        return "\n".join(whatthepatch.apply_diff(patches[0], original)) + "\n"
    except WhatThePatchException as error:
        raise InputError(f"the patch for {name} does not apply: {error}") from error


def _tested(targets: Mapping[str, str], harness: Mapping[str, str]) -> tuple[str, ...]:
    """Some rows also ask for a testbench, which their harness never reads."""
    text = "\n".join(harness.values())
    tested = (name for name in targets if not name.startswith("verif/") or PurePosixPath(name).name in text)
    return tuple(tested) or tuple(targets)
