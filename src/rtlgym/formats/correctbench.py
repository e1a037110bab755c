"""CorrectBench's mutants of VerilogEval v1 Human's references, as testbench tasks under the same ids."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel

from rtlgym.errors import InputError
from rtlgym.formats import verilog_eval
from rtlgym.formats.benchmarks import locate
from rtlgym.formats.files import at_line, read_jsonl
from rtlgym.formats.testbench_task import as_testbench_task
from rtlgym.problem import Problem

_ORIGINS = "VerilogEval_Human.jsonl"
_FOLDERS = (".", "original_data_human", "../verilog-eval-v1")


class _Row(BaseModel):
    task_id: str
    mutants: list[str]


def recognises(row: Mapping[str, object]) -> bool:
    return row.keys() == {"task_id", "mutants"}


def read(path: Path) -> Iterator[Problem]:
    """Prompts and references come from a copy of VerilogEval near the file, or else from its download."""
    nearby = (path.parent / folder / _ORIGINS for folder in _FOLDERS)
    source = next((file for file in nearby if file.is_file()), None) or locate("verilog-eval-v1-human")
    origins = {problem.id: problem for problem in verilog_eval.read_v1(source)}
    for number, fields in read_jsonl(path):
        with at_line(path, number):
            row = _Row.model_validate(fields)
            if row.task_id not in origins:
                raise InputError(f"{source} has no problem {row.task_id!r}")
            task = as_testbench_task(origins[row.task_id], row.mutants)
        yield task
