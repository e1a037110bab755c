"""A repository's own cocotb tests, as harnesses. Their Python is read here, and runs only in the sandbox."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from rtlgym.formats.cvdp_harness import COMPOSE_FILE
from rtlgym.formats.repository.source_file import Module
from rtlgym.formats.repository.testbenches import Skipped
from rtlgym.formats.repository.tree import Tree
from rtlgym.module_test import OwnTest
from rtlgym.problem import DESIGN, CheckKind
from rtlgym.verilog.names import identifiers

_HOLDS_A_TEST = re.compile(r"@cocotb\.test\b|\bTestFactory\(")
_IMPORT = re.compile(r"(?m)^\s*(?:from|import)\s+(\w+)")
_INSTALLED = {*sys.stdlib_module_names, "cocotb", "cocotb_tools", "cocotb_bus", "cocotbext", "pytest"}
_COCOTB_1 = re.compile(r"\bunits\s*=|cocotb\.(fork|runner|binary|result|coroutine|SIM_NAME)|\.(integer|binstr)\b")
_RUNNER = """from {library}.runner import get_runner


def test_design():
    runner = get_runner("icarus")
    runner.build(sources={sources}, includes=["/code"], hdl_toplevel={top!r}, always=True, timescale=("1ns", "1ps"))
    runner.test(hdl_toplevel={top!r}, test_module={module!r})
"""


def is_cocotb_test(text: str) -> bool:
    return "cocotb" in text and bool(_HOLDS_A_TEST.search(text))


def top_of(path: Path, tree: Tree) -> str | None:
    """The module that the test is named after, or that the Makefile beside it names."""
    makefile = tree.beside(path, "Makefile")
    variables = dict(re.findall(r"(?m)^(?:export\s+)?(\w+)\s*[?:]?=\s*(\S+)", makefile))
    named = variables.get("COCOTB_TOPLEVEL") or variables.get("TOPLEVEL", "")
    names = (
        re.sub(r"\$[({](\w+)[)}]", lambda found: variables.get(found[1], ""), named),
        re.sub(r"^(test|tb)_|_(test|tb)s?$", "", path.stem),
        *re.findall(r"toplevel\s*=\s*[\"'](\w+)", tree.text(path)),
    )
    return next((name for name in names if name in tree.by_unit_name), None)


def cocotb_test(name: str, path: Path, design: Module, context: Mapping[str, str], tree: Tree) -> OwnTest:
    python = _with_its_imports(path, tree)
    used = {word for text in python.values() for word in re.findall(r"\bdut\.([A-Za-z]\w*)", text)}
    if (used - identifiers(design.unit.interface())) & design.unit.words:
        raise Skipped("it reads or drives signals inside the design, which an answer need not have")
    is_old = any(_COCOTB_1.search(text) for text in python.values())
    sources: Sequence[str] = [f"/code/{file}" for file in (*context, DESIGN) if file.endswith(".sv")]
    runner = _RUNNER.format(
        library="cocotb" if is_old else "cocotb_tools", sources=sources, top=design.name, module=path.stem
    )
    service = {"command": "pytest /src/rtlgym_runner.py", "environment": {"PYTHONPATH": "/src"}}
    hidden = {f"src/{file}": text for file, text in {**python, "rtlgym_runner.py": runner}.items()}
    return OwnTest(name, CheckKind.HARNESS, {COMPOSE_FILE: yaml.safe_dump({"services": {"test": service}}), **hidden})


def _with_its_imports(path: Path, tree: Tree) -> dict[str, str]:
    files, pending = {path.name: tree.text(path)}, [tree.text(path)]
    while pending:
        for module in _IMPORT.findall(pending.pop()):
            if f"{module}.py" not in files and (text := tree.beside(path, f"{module}.py")):
                files[f"{module}.py"] = text
                pending.append(text)
            elif f"{module}.py" not in files and module not in _INSTALLED:
                raise Skipped(f"it imports {module}, which rtlgym does not install")
    return files
