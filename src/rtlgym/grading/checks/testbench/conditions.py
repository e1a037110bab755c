"""Watching a testbench's conditions for x.

`if (y != expected) fail();` lets an x or z through, since an unknown condition counts as false. So each `if` reports
how often its condition was unknown, and a design fails where the reference never makes it so.
"""

from dataclasses import dataclass

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.syntax import Node, Source, children, find_all, nearest

_UNWATCHED = (K.FunctionDeclaration, K.AlwaysCombBlock, K.AlwaysLatchBlock, K.FinalBlock, K.ClassDeclaration)


@dataclass(frozen=True)
class Watched:
    text: str
    conditions: int


def with_watched_conditions(text: str) -> Watched:
    """Flattened `text`, whose conditions pass through `rtlgym_log.watch`."""
    source = Source(text)
    statements = [node for node in find_all(source.root, K.ConditionalStatement) if _can_be_watched(node)]
    edits = []
    for number, statement in enumerate(statements):
        edits += [source.before(statement.predicate, f"rtlgym_log.watch({number}, (")]
        edits += [source.after(statement.predicate, ") ? 1'b1 : 1'b0)")]
    return Watched(source.edited(edits), len(statements))


def _can_be_watched(statement: Node) -> bool:
    """Watching has side effects, which a function or combinational block must not have."""
    node = nearest(statement, *_UNWATCHED, K.ModuleDeclaration)
    return node is not None and node.kind == K.ModuleDeclaration and len(children(statement.predicate.conditions)) == 1
