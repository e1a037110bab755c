"""Problems from the user's own Verilog: one for each module with ports, whose helpers are its context."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pyslang.parsing import TokenKind

from rtlgym.errors import InputError
from rtlgym.formats.interfaces import with_interface
from rtlgym.formats.verilog_tree import Module, Tree, files_under
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, Problem
from rtlgym.progress import notice, progress
from rtlgym.verilog.outline import comments, outline
from rtlgym.verilog.syntax import lex

_NOT_A_DESCRIPTION = re.compile(r"copyright|licen[cs]e|warrant|endmodule", re.IGNORECASE)
_DECORATION = re.compile(r"^[\s/*=#-]*[/*]|\*+/\s*$")


def read(path: Path) -> Iterator[Problem]:
    """The problems of a folder, or of one file, whose helpers may lie in its folder."""
    folder = path if path.is_dir() else path.parent
    tree = Tree(files_under(folder) if path.is_dir() else sorted(folder.iterdir()))
    designs = [module for module in tree.modules if module.unit.is_design and path in (folder, module.path)]
    if not designs:
        raise InputError(next(iter(tree.unreadable), f"{path} holds no Verilog module with ports"))
    copies, testbenches = Counter(module.unit.name for module in designs), _testbenches(tree)
    undescribed = []
    for module in progress(designs, len(designs), "Reading"):
        name = module.unit.name
        name = name if copies[name] == 1 else f"{module.path.relative_to(folder).as_posix()}:{name}"
        description = _description(tree, module)
        undescribed += [] if description else [module.unit.name]
        try:
            yield _problem(tree, module, name, description, testbenches.get(module))
        except InputError:
            yield Problem(name, "", unsupported="it is over the limit on a problem's size")
    if tree.unreadable:
        notice(f"Skipped {len(tree.unreadable)} files that cannot be read. The first is {tree.unreadable[0]}")
    if undescribed:
        notice(
            f"{len(undescribed)} of {len(designs)} modules have no description, so their prompts give only a name and "
            f"ports. Put a comment above the module, or a file such as {undescribed[0]}.md beside it."
        )


def _problem(tree: Tree, module: Module, name: str, description: str, testbench: Module | None) -> Problem:
    context, hidden, helpers = dict[str, str](), dict[str, str](), tree.needed_by(module)
    context |= tree.sources(helpers, context)
    (reference,) = tree.sources([module], context).values()
    if testbench:
        modules = [*tree.needed_by(testbench, [module, *helpers]), testbench]
        hidden[TESTBENCH] = "".join(tree.sources(modules, hidden).values())
    prompt = description or f"Write the Verilog module {module.unit.name}."
    if helpers:
        prompt += f"\n\nYou may use {', '.join(helper.unit.name for helper in helpers)} from the files given."
    return Problem(
        id=name,
        prompt=with_interface(prompt, outline(reference), module.unit),
        check=CheckKind.TESTBENCH if testbench else CheckKind.TRACE,
        top=module.unit.name,
        context=context,
        hidden=hidden,
        reference={DESIGN: reference},
    )


def _testbenches(tree: Tree) -> dict[Module, Module]:
    """Each design's first testbench with a verdict. A testbench with several designs tests the one in its name."""
    found: dict[Module, Module] = {}
    for testbench in tree.modules:
        if testbench.unit.is_testbench and _gives_a_verdict(testbench.unit.text):
            designs = [module for module in tree.used_by(testbench) if module.unit.is_design]
            label = f"{testbench.unit.name} {testbench.path.stem}".lower()
            tested = [module for module in designs if len(designs) == 1 or module.unit.name.lower() in label]
            if tested:
                found.setdefault(max(tested, key=lambda module: len(module.unit.name)), testbench)
    return found


def _gives_a_verdict(text: str) -> bool:
    """It can both pass and fail by the rule for testbenches. Many only draw waveforms."""
    tokens = [(kind, word.upper()) for kind, word, _ in lex(text)]
    strings = [word[1:] for kind, word in tokens if kind == TokenKind.StringLiteral]
    starts = {line.lstrip()[:4] for string in strings for line in string.split("\\N")}
    fails = "FAIL" in starts or any(word in ("$ERROR", "$FATAL", "ASSERT") for _, word in tokens)
    return "PASS" in starts and fails


def _description(tree: Tree, module: Module) -> str:
    """From a file named after the module, or after its file if it is the top there, or else from the comments above."""
    parts, path = tree.outlines[module.path], module.path
    stems = [module.unit.name, *[path.stem] * (parts.tops() == [module.unit])]
    for stem in (stem for stem in stems if "/" not in stem):
        for suffix in (".md", ".txt"):
            if text := tree.beside(path, stem + suffix).strip():
                return text
    # A comment on the line of the last `endmodule` is about that module.
    before = module.unit.before if module.unit is parts.units[0] else module.unit.before.partition("\n")[2]
    paragraphs = (part for comment in comments(before) for part in re.split(r"(?<=\*/)|\n\s*\n", comment))
    lines = (line for part in paragraphs if not _NOT_A_DESCRIPTION.search(part) for line in part.split("\n"))
    bare = (_DECORATION.sub("", line).strip() for line in lines)
    return "\n".join(line for line in bare if any(map(str.isalnum, line)))
