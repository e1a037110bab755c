"""Statements and declarations that Icarus takes rightly after a small change."""

from collections.abc import Iterator

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.syntax import Edit, Source, children, find_all

_BLOCK_DECLARATIONS = (K.DataDeclaration, K.TypedefDeclaration, K.ParameterDeclarationStatement)


def qualifier_edits(source: Source) -> Iterator[Edit]:
    """`unique`, `unique0` and `priority` only ask a simulator for warnings."""
    for statement in find_all(source.root, K.ConditionalStatement, K.CaseStatement):
        if statement.uniqueOrPriority:
            yield source.replace(statement.uniqueOrPriority, "")


def automatic_edits(source: Source) -> Iterator[Edit]:
    """An automatic variable is a static one that is given its first value on each entry to its block."""
    for block in find_all(source.root, K.SequentialBlockStatement):
        declarations = [item for item in block.items if item.kind in _BLOCK_DECLARATIONS]
        assignments = ""
        for declaration in declarations:
            for keyword in getattr(declaration, "modifiers", ()):
                if keyword.valueText == "automatic":
                    yield source.replace(keyword, "")
                    for variable in children(declaration.declarators):
                        value = source.text(variable.initializer.expr) if variable.initializer else "'x"
                        assignments += f" {source.text(variable.name)} = {value};"
                        if variable.initializer:
                            yield source.rewrite(variable.initializer, "")
        if assignments:
            yield source.after(declarations[-1], assignments.replace("\n", " "))


def parameter_array_edits(source: Source) -> Iterator[Edit]:
    """A constant table in a module becomes a variable. Where a constant is needed, Icarus then refuses as before."""
    for statement in find_all(source.root, K.ParameterDeclarationStatement):
        declaration = statement.parameter
        is_local = declaration.kind == K.ParameterDeclaration and declaration.keyword.valueText == "localparam"
        is_table = is_local and all(len(name.dimensions) for name in children(declaration.declarators))
        if is_table and statement.parent.kind == K.ModuleDeclaration:
            yield source.replace(declaration.keyword, "logic" if declaration.type.kind == K.ImplicitType else "")


def repeat_edits(source: Source) -> Iterator[Edit]:
    """A count of x means none. Icarus would repeat for ever, as at the start, before the inputs are known."""
    for loop in find_all(source.root, K.LoopStatement):
        if loop.repeatOrWhile.valueText == "repeat" and find_all(loop.expr, TokenKind.Identifier):
            yield from (source.before(loop.expr, "int'("), source.after(loop.expr, ")"))
