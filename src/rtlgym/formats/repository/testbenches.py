"""A repository's own Verilog testbenches: which module each tests, and whether it can judge an answer."""

import re
from collections.abc import Sequence

from pyslang.parsing import TokenKind as T

from rtlgym.formats.repository.build_lists import BuildList
from rtlgym.formats.repository.source_file import Module
from rtlgym.formats.repository.tree import Tree
from rtlgym.module_test import OwnTest
from rtlgym.problem import TESTBENCH, CheckKind
from rtlgym.verilog.names import identifiers
from rtlgym.verilog.syntax import lex

_COMPLAINT = (
    r"(?:\b|_)(?:err(?:or)?s?\b|fail|mismatch|incorrect|wrong|bad\b|unexpected|time(?:d )?out"
    r"|not? (?:ok|match|pass|success|complete|correct|equal))"
)
_NONE_OF_THEM = (
    r"\b(?:0+|no|zero|without) +(?:\w+ )?(?:error|fail|mismatch)|(?:error|fail|mismatch)[\w ]*[:=]\s*0+ *(?:$|[,.)])"
)
NO_COMPLAINT = rf"(?i)\A(?![\s\S]*?^(?!.*(?:{_NONE_OF_THEM})).*{_COMPLAINT})"
"""Matches the output of a testbench in which no line reports a failure. "0 errors" is no such line."""

_PRINTS = re.compile(r"\$f?(display|write|strobe|monitor)[bho]?|\$dumpvars")
_PART_OF_A_TEST = re.compile(r"(^|_)(tb|testbench)(_|$)", re.IGNORECASE)
_FOREIGN = re.compile(r"\$(?:from|to)_myhdl|\buvm_\w+|\"DPI")


class Skipped(Exception):
    """Why a test of the repository cannot judge."""


def tested_by(testbench: Module, tree: Tree, build: BuildList) -> Module | None:
    """Its one design, or of several the one in its name."""
    used = tree.used_by(testbench, build)
    # A part of the testbench may have ports too.
    parts = [module for module in used if _PART_OF_A_TEST.search(module.name)]
    used = [*used, *(module for part in parts for module in tree.used_by(part, build))]
    designs = [module for module in dict.fromkeys(used) if module.unit.is_design and module not in parts]
    label = f"{testbench.name} {testbench.path.stem}".lower()
    tested = [module for module in designs if len(designs) == 1 or module.name.lower() in label]
    return max(tested, key=lambda module: len(module.name), default=None)


def verilog_test(name: str, testbench: Module, design: Sequence[Module], tree: Tree, build: BuildList) -> OwnTest:
    """`design` is the module under test, and then its helpers."""
    hidden: dict[str, str] = {}
    modules = [*tree.needed_by(testbench, build, design), testbench]
    text = "".join(tree.sources(modules, build, hidden).values())
    if foreign := _FOREIGN.search(testbench.unit.text):
        raise Skipped(f"it needs {'MyHDL' if '$' in foreign[0] else 'UVM or foreign code'}")
    hidden[TESTBENCH] = _without_peeking(text, design[0])
    tokens = [token for module in modules for token in tree.live(module, build).tokens]
    strings = [line for kind, word in tokens if kind == T.StringLiteral for line in word[1:].split("\\n")]
    starts = {line.lstrip()[:4].upper() for line in strings}
    raises = any(word in ("$error", "$fatal", "assert") for _, word in tokens)
    if "PASS" in starts and ("FAIL" in starts or raises):
        return OwnTest(name, CheckKind.TESTBENCH, hidden)
    if raises or any(re.search(_COMPLAINT, line, re.IGNORECASE) for line in strings):
        return OwnTest(name, CheckKind.TESTBENCH, hidden, NO_COMPLAINT)
    raise Skipped("it reports no failure, so it can tell no design from another")


def _without_peeking(text: str, design: Module) -> str:
    """An answer need not have the reference's inner signals. Prints of them go, and any other use is refused."""
    instances = re.findall(rf"\b{re.escape(design.name)}\b\s*(?:#\s*\((?:[^;]*?)\)\s*)?(\w+)\s*\(", text)
    tokens, public = list(lex(text)), identifiers(design.unit.interface())
    pieces, done, start = [], 0, None
    peeks = False
    for index, (kind, word, offset) in enumerate(tokens[:-2]):
        if _PRINTS.fullmatch(word):
            start = offset
        elif word in instances and tokens[index + 1][0] == T.Dot and tokens[index + 2][1] not in public:
            if start is None:
                raise Skipped("it reads or drives signals inside the design, which an answer need not have")
            peeks = True
        elif kind == T.Semicolon:
            if peeks and start is not None:
                pieces += [text[done:start], "begin end", "\n" * text.count("\n", start, offset)]
                done = offset + 1
            start, peeks = None, False
    return "".join([*pieces, text[done:]])
