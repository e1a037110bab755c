"""ChipBench: a folder of data sets, each in VerilogEval v2's layout. Its debugging sets repeat each other's names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rtlgym.formats import verilog_eval
from rtlgym.problem import Problem

_DATA_SET = re.compile(r"dataset_(debug_\w+|self_contain|not_self_contain|cpu_ip)")


def data_sets(folder: Path) -> list[Path]:
    """The data sets in the whole repository, or in its folder for generation or for debugging."""
    found = (*folder.glob("dataset_*/"), *folder.glob("Verilog */dataset_*/"))
    return sorted(path for path in found if _DATA_SET.fullmatch(path.name) and verilog_eval.is_v2(path))


def read(folder: Path) -> Iterator[Problem]:
    for data_set in data_sets(folder):
        category = data_set.name.removeprefix("dataset_")
        for problem in verilog_eval.read_v2(data_set):
            name = f"{problem.id}-{category}" if category.startswith("debug_") else problem.id
            yield replace(problem, id=name, category=category)
