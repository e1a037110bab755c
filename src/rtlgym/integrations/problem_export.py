"""Problems as the rows that other programs read."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rtlgym.errors import SetupError
from rtlgym.formats.files import replacing, write_jsonl
from rtlgym.integrations.messages import messages_of
from rtlgym.integrations.packed_problem import PACKED_COLUMN, pack
from rtlgym.policies.context_window import encodable
from rtlgym.problem import Problem

Row = dict[str, Any]


def _verl(index: int, problem: Problem) -> Row:
    return {
        "data_source": "rtlgym",
        "prompt": messages_of(problem),
        "ability": "verilog",
        "reward_model": {"style": "rule", "ground_truth": pack(problem)},
        "extra_info": {"index": index, "id": encodable(problem.id)},
    }


def _cvdp(_: int, problem: Problem) -> Row:
    text = messages_of(problem)[-1]["content"]
    return {"id": problem.id, "prompt": text, "system": "", "user": text}


def _labelled(_: int, problem: Problem) -> Row:
    return {"prompt": messages_of(problem), "label": problem.id}


_ROWS: dict[str, Callable[[int, Problem], Row]] = {
    "verl": _verl,
    "cvdp": _cvdp,
    "trl": lambda _, problem: {"id": problem.id, "prompt": messages_of(problem), PACKED_COLUMN: pack(problem)},
    "openrlhf": _labelled,
    "slime": _labelled,
    "nemo-gym": lambda _, problem: {
        "responses_create_params": {"input": messages_of(problem)},
        "problem_id": problem.id,
    },
}


def check_packages(layout: str) -> None:
    if layout == "verl" and not find_spec("pyarrow"):
        raise SetupError("writing Parquet needs pyarrow: pip install pyarrow")


def write_rows(layout: str, problems: Sequence[Problem], path: Path) -> int:
    """Parquet for verl, and JSON Lines for the rest. Returns the number of rows."""
    rows = (_ROWS[layout](index, problem) for index, problem in enumerate(problems))
    if layout == "verl":
        import pyarrow
        from pyarrow import parquet

        with replacing(path) as draft:
            parquet.write_table(pyarrow.Table.from_pylist(list(rows)), draft)
    else:
        write_jsonl(rows, path)
    return len(problems)
