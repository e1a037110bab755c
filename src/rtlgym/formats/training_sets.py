"""The layouts of public training sets: VeriReason, RTLCoder, CodeV-R1, VeriThoughts and PyraNet.

Such sets have many bad rows. A bad row becomes a problem that says what is wrong with it, and never stops the read.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rtlgym.errors import InputError
from rtlgym.formats import native
from rtlgym.formats.interfaces import with_interface
from rtlgym.formats.replies import code_blocks
from rtlgym.problem import Problem
from rtlgym.verilog.outline import outline

Row = Mapping[str, Any]

LAYOUTS = (
    ("instruction", "output"),  # VeriReason
    ("Instruction", "Response"),  # RTLCoder
    ("prompt", "response"),  # CodeV-R1, for SFT
    ("question", "ground_truth"),  # CodeV-R1 on the hub, and VeriThoughts
    ("question", "r1_response"),  # CodeV-R1, without its references
    ("prompt", "reward_model"),  # CodeV-R1, for RL
    ("description", "code"),  # PyraNet
)
"""The columns of the question and of the answer."""

OTHER_COLUMNS = {
    *("id", "problem_id", "Input", "input", "tb", "tb_result"),
    *("r1_response", "reasoning_trace", "generated_verilog", "verified"),
}

_VECTORS = f"test_vectors.txt{native.EXPECTED}"


def layout_of(row: Row) -> tuple[str, str] | None:
    if row.keys() & {"reference", "testbench"}:
        return None
    return next((layout for layout in LAYOUTS if row.keys() >= set(layout)), None)


def is_unverified(row: Row) -> bool:
    """VeriThoughts marks the rows whose reasoning ends in a design that it could not prove right."""
    return "reasoning_trace" in row and str(row.get("verified")).strip().lower() in ("false", "0", "0.0", "no")


def problem_from(row: Row, layout: tuple[str, str], number: int) -> Problem:
    given = next((row[key] for key in ("id", "problem_id") if isinstance(row.get(key), str | int)), "")
    name = str(given) or f"row-{number}"
    prompt = "\n\n".join(filter(None, (_question(row.get(key)).strip() for key in (layout[0], "Input", "input"))))
    answer = row.get(layout[1])
    answer = answer.get("ground_truth", answer) if isinstance(answer, dict) else answer
    if isinstance(answer, bytes):
        return Problem(name, prompt, unsupported="its reference is a pickle, which rtlgym never loads")
    try:
        problem = _problem(name, prompt, _text(answer), _text(row.get("tb")), _text(row.get("tb_result")))
        return replace(problem, reply=_reasoned_reply(row, _text(answer)) or problem.reply)
    except InputError:
        return Problem(name, "", unsupported="it is over the limit on a problem's size")


def _problem(name: str, prompt: str, answer: str, testbench: str, vectors: str) -> Problem:
    code = _code(answer)
    parts = outline(code)
    if not any(unit.is_design for unit in parts.units):
        return Problem(name, prompt, unsupported=native.NO_DESIGN)
    # Without its vectors such a testbench gives no verdict, and one made from the reference does.
    testbench = testbench if vectors.strip() else ""
    top = native.choose_top(parts, testbench, prompt)
    row = {"id": name, "prompt": prompt, "reference": code, "top": top and top.name, "testbench": testbench}
    problem = native.problem_from(
        row | {"hidden": {_VECTORS: vectors} if testbench else None, "reply": answer if answer != code else None}
    )
    if top and prompt and (fuller := with_interface(prompt, parts, top)) != prompt:
        return replace(problem, prompt=fuller, repairs=("interface-added",))
    return problem


def _reasoned_reply(row: Row, answer: str) -> str | None:
    """A reasoning model's reply in a column of its own, as one thought and then the answer."""
    text = _text(row.get("r1_response") or row.get("reasoning_trace")).strip()
    thought, closed, rest = text.removeprefix("<think>").partition("</think>")
    if not thought.strip() or (row.get("r1_response") and not closed):
        return text or None
    if not outline(rest).units:
        rest = f"```verilog\n{_code(_text(row.get('generated_verilog')) or answer).strip()}\n```"
    return f"<think>\n{thought.strip()}\n</think>\n\n{rest.strip()}"


def _code(answer: str) -> str:
    """The design in a reply. Of several blocks, those that hold nothing but drafts or a testbench are left out."""
    blocks = [block.text for block in code_blocks(answer)]
    if len(blocks) == 1:
        return blocks[0]
    kept, seen = list[str](), set[str]()
    for block in reversed(blocks):
        names = {unit.name for unit in outline(block).units if not unit.is_testbench}
        kept += [block] if names - seen else []
        seen |= names
    return "\n".join(reversed(kept))


def _text(cell: Any) -> str:
    """A string, or the last of a list of them or of chat messages. Anything else is empty."""
    if isinstance(cell, list) and cell:
        cell = cell[-1]
    if isinstance(cell, dict):
        cell = cell.get("content")
    return cell.replace("\r\n", "\n") if isinstance(cell, str) else ""


def _question(cell: Any) -> str:
    """PyraNet wraps its description in JSON, beside a rank and a compiler's messages."""
    text = _text(cell)
    try:
        cell = json.loads(text.strip()) if text.lstrip().startswith("{") else cell
    except (ValueError, RecursionError):
        return text
    return _text(cell["description"]) if isinstance(cell, dict) and "description" in cell else text
