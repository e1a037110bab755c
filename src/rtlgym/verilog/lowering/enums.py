"""An enum as its base type, with a `localparam` for each member.

Icarus asks for a cast on `state = go ? A : B`, and gets the methods wrong. It has no such trouble with a vector.
"""

from collections.abc import Iterator
from typing import Any

from pyslang.ast import EvalContext, ExpressionKind
from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.syntax import Edit, Node, Source, children, find_all, nearest

_DECLARATIONS = (K.TypedefDeclaration, K.DataDeclaration)


def enum_edits(source: Source) -> Iterator[Edit]:
    """Invalid text is left alone: a vector would accept what an enum must refuse, such as a plain number."""
    if not (enums := find_all(source.root, K.EnumType)):
        return
    compilation = elaborate(source, partial=True)
    if any(diagnostic.isError() for diagnostic in compilation.getAllDiagnostics()):
        return
    for enum in enums:
        declaration = nearest(enum, *_DECLARATIONS)
        if declaration is not None and not len(enum.dimensions):
            base = source.text(enum.baseType) if enum.baseType else "int"
            members = ", ".join(f"{name} = {value}" for name, value in _members(source, enum))
            yield source.before(declaration, f" localparam {base} {members}; ".replace("\n", " "))
            yield source.rewrite(enum, base)
    for call in find_all(compilation.getRoot(), ExpressionKind.Call):
        if call.isSystemCall and call.syntax and call.arguments and not call.subroutineName.startswith("$"):
            subject = call.arguments[0]
            if subject.type.isEnum and (text := _method(source, call, compilation)):
                yield source.rewrite(call.syntax, text)


def _members(source: Source, enum: Node) -> Iterator[tuple[str, str]]:
    following = "0"
    for declarator in children(enum.members):
        value = source.text(declarator.initializer.expr) if declarator.initializer else following
        for suffix in _suffixes(declarator):
            yield (name := f"{declarator.name.rawText}{suffix}"), value
            value = following = f"{name} + 1"


def _suffixes(declarator: Node) -> list[str]:
    """`S[3]` declares S0 to S2, and `S[5:4]` declares S5 and S4."""
    numbers = [int(token.value) for size in declarator.dimensions for token in find_all(size, TokenKind.IntegerLiteral)]
    if not numbers:
        return [" " if declarator.name.rawText.startswith("\\") else ""]
    first, last = numbers[:2] if len(numbers) > 1 else (0, numbers[0] - 1)
    return [str(number) for number in (range(first, last + 1) if first <= last else range(first, last - 1, -1))]


def _method(source: Source, call: Any, compilation: Any) -> str | None:
    subject, *arguments = call.arguments
    members = [_visible_name(member) for member in subject.type.canonicalType]
    constants = {"first": members[0], "last": members[-1], "num": str(len(members)), "name": '""'}
    if call.subroutineName in constants:
        return constants[call.subroutineName]
    count = arguments[0].eval(EvalContext(compilation.getRoot())).value if arguments else 1
    if count is None:
        return None
    step = int(count) * (1 if call.subroutineName == "next" else -1)
    value = source.text(call.syntax).rpartition(".")[0]
    choices = (f"{value} === {name} ? {members[(at + step) % len(members)]} : " for at, name in enumerate(members))
    return f"({''.join(choices)}{value})"


def _visible_name(member: Any) -> str:
    package, is_packaged, _ = member.lexicalPath.partition("::")
    return f"{package}::{member.name}" if is_packaged and package != "$unit" else member.name
