"""Elaborating flattened files together, which is how pyslang decides whether they are valid SystemVerilog."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import pyslang
from pyslang.analysis import AnalysisManager
from pyslang.ast import Compilation, CompilationFlags, CompilationOptions, EvalContext

from rtlgym.verilog.syntax import Source

# The standard forbids these, and the library leaves it to its caller to make them errors.
_FORBIDDEN = (
    pyslang.Diags.MixedVarAssigns,
    pyslang.Diags.MultipleContAssigns,
    pyslang.Diags.Redefinition,
    pyslang.Diags.RedefinitionDifferentType,
)


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    message: str


def elaborate(
    source: Source, tops: Sequence[str] = (), parameters: Mapping[str, object] | None = None, partial: bool = False
) -> Any:
    """The compilation of `source`, with `parameters` given to the tops. A `partial` text may lack some modules."""
    options = CompilationOptions()
    options.topModules = set(tops)
    options.paramOverrides = [f"{name}={value}" for name, value in (parameters or {}).items()]
    options.defaultTimeScale = pyslang.TimeScale.fromString("1ns/1ns")
    flags = CompilationFlags.AllowTopLevelIfacePorts
    options.flags = flags | CompilationFlags.IgnoreUnknownModules if partial else flags
    compilation = Compilation(pyslang.Bag([options]))
    compilation.addSyntaxTree(source.tree)
    return compilation


def constant_of(expression: Any, root: Any) -> Any:
    """Its value as an `SVInt`, or None if it has none before the design runs."""
    value = None if expression.bad else expression.eval(EvalContext(root)).value
    return value if isinstance(value, pyslang.SVInt) else None


def truth_of(condition: Any, root: Any) -> bool | None:
    value = constant_of(condition, root)
    return None if value is None or value.hasUnknown else int(value) != 0


def semantic_errors(files: dict[str, str], tops: Sequence[str] = (), partial: bool = False) -> list[Diagnostic]:
    """What is wrong with `files`, each of which ends with a newline. It is empty if they are valid."""
    source = Source("".join(files.values()))
    engine = pyslang.DiagnosticEngine(source.manager)
    starts = [0, *accumulate(text.count("\n") for text in files.values())][:-1]
    errors = []
    compilation = elaborate(source, tops, partial=partial)
    diagnostics = list(compilation.getAllDiagnostics())
    if not any(diagnostic.isError() for diagnostic in diagnostics):
        compilation.freeze()
        analysis = AnalysisManager()
        analysis.analyze(compilation)
        diagnostics += analysis.getDiagnostics()
    for diagnostic in diagnostics:
        if diagnostic.isError() or diagnostic.code in _FORBIDDEN:
            line = source.bytes.count(b"\n", 0, source.offset(diagnostic.location))
            index = bisect_right(starts, line) - 1
            errors.append(Diagnostic(list(files)[index], line - starts[index] + 1, engine.formatMessage(diagnostic)))
    return errors
