"""Which macros, packages and file-scope declarations a design needs, wherever the reply put them, and in what order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from pyslang.syntax import SyntaxKind as K

from rtlgym.formats.replies import Block
from rtlgym.verilog.flatten import Item, flatten
from rtlgym.verilog.scopes import SUBROUTINES, declarations
from rtlgym.verilog.syntax import Source, find_all

_DEFINE = re.compile(r"^[ \t]*`define[ \t]+(\w+)(?:\\\n|[^\n])*", re.MULTILINE)
_DEFINITIONS = ("typedef", "parameter", "localparam", "const", "function", "task")


def macros_for(block: Block, blocks: Sequence[Block], loose: Sequence[Block]) -> str:
    """The blocks that are nothing but directives, and the last definition of any other macro that `block` lacks."""
    if "`" not in block.text:
        return ""
    others = [other.text for other in loose if other is not block and "`define" in other.text]
    text = "".join(f"{other}\n" for other in others if not flatten(other).items)
    defines = {found[1]: found[0] for other in blocks for found in _DEFINE.finditer(other.text)}
    own = {found[1] for found in _DEFINE.finditer(text + block.text)}
    pending = re.findall(r"`(\w+)", block.text)
    while pending:
        if (name := pending.pop()) in defines and name not in own:
            own.add(name)
            text += f"{defines[name]}\n"
            pending += re.findall(r"`(\w+)", defines[name])
    return text


def is_definition(item: Item) -> bool:
    """A type, a constant or a subroutine. A variable that stands apart from the design belongs to an example."""
    return item.name is None and item.text.startswith(_DEFINITIONS)


@lru_cache(maxsize=256)
def defined_by(text: str) -> frozenset[str]:
    """The names that a file-scope item gives to the rest of the file: not its arguments or a struct's members."""
    source = Source(text)
    members = list(source.root.members)
    if members and members[0].kind in SUBROUTINES:
        return frozenset([members[0].prototype.name.getLastToken().valueText])
    structs = find_all(source.root, K.StructUnionMember)
    hidden = {declarator.name.valueText for member in structs for declarator in find_all(member, K.Declarator)}
    return frozenset(_declared_in(source) - hidden)


def missing_definitions(items: Sequence[Item], spare: Sequence[Item], library: str) -> list[Item]:
    """The last of the `spare` definitions for each name that `items` use, and that nothing they can see declares."""
    providers = {name: item for item in spare for name in defined_by(item.text)}
    if not providers:
        return []
    visible = (*flatten(library).items, *items)
    shared = (item for item in visible if item.text.startswith("package"))
    known = {name for item in shared for name in _declared_in(Source(item.text))}
    known |= {name for item in visible if item.name is None for name in defined_by(item.text)}
    found, pending = [], list(items)
    while pending:
        item = pending.pop()
        for name in sorted((item.words & providers.keys()) - _declared_in(Source(item.text))):
            if name not in known:
                known |= defined_by(providers[name].text)
                found.append(providers[name])
                pending.append(providers[name])
    return found


def defined_before_use(items: Sequence[Item]) -> list[Item]:
    """`items` in their order, except that packages, interfaces and definitions come before what uses them."""
    providers: dict[str, Item] = {}
    for item in items:
        if is_definition(item) or item.text.startswith(("package", "interface")):
            providers |= dict.fromkeys([item.name] if item.name else defined_by(item.text), item)
    ordered: list[Item] = []
    seen: set[int] = set()

    def place(wanted: Iterable[Item], line: int | None) -> None:
        for item in wanted:
            if id(item) not in seen:
                seen.add(id(item))
                place([providers[word] for word in sorted(item.words & providers.keys())], 1)
                ordered.append(replace(item, line=line or item.line))

    place(items, None)
    return ordered


def _declared_in(source: Source) -> set[str]:
    types = find_all(source.root, K.TypedefDeclaration, K.TypeAssignment)
    return {name for name, _ in declarations(source.root)} | {typedef.name.valueText for typedef in types}
