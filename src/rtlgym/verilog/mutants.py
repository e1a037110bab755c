"""Small wrong versions of a design, to measure a test by. Some behave like the original: no test catches those."""

from collections.abc import Iterator
from random import Random

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.scopes import lvalue_names
from rtlgym.verilog.syntax import Edit, Node, Source, children, find_all, nearest

SWAPS = {
    K.AddExpression: "-",
    K.SubtractExpression: "+",
    K.MultiplyExpression: "+",
    K.DivideExpression: "%",
    K.BinaryAndExpression: "|",
    K.BinaryOrExpression: "&",
    K.BinaryXorExpression: "|",
    K.LogicalAndExpression: "||",
    K.LogicalOrExpression: "&&",
    K.EqualityExpression: "!=",
    K.InequalityExpression: "==",
    K.LessThanExpression: "<=",
    K.LessThanEqualExpression: "<",
    K.GreaterThanExpression: ">=",
    K.GreaterThanEqualExpression: ">",
    K.LogicalShiftLeftExpression: ">>",
    K.LogicalShiftRightExpression: "<<",
    K.ArithmeticShiftRightExpression: "<<",
    K.UnaryBitwiseNotExpression: "",
    K.UnaryLogicalNotExpression: "",
}
_ASSIGNMENTS = (K.AssignmentExpression, K.NonblockingAssignmentExpression)
_BEHAVIOUR = (K.ContinuousAssign, K.ExpressionStatement, K.ConditionalPredicate, K.NetDeclaration)
_SHAPE = (K.VariableDimension, K.ElementSelect, K.MultipleConcatenationExpression)


def mutants(text: str, count: int, seed: int) -> list[str]:
    """Up to `count` versions of flattened `text`, each with one change to its logic."""
    source = Source(text)
    edits = sorted(set(changes(source)))
    return [source.edited([edit]) for edit in Random(seed).sample(edits, min(count, len(edits)))]


def without_initial_state(text: str) -> str:
    """Flattened `text` without the starting values of the variables that its `always` blocks assign."""
    source = Source(text)
    state = {name for block in find_all(source.root, K.AlwaysBlock, K.AlwaysFFBlock) for name in _assigned(block)}
    edits = [source.replace(block, "") for block in find_all(source.root, K.InitialBlock) if _assigned(block) <= state]
    for declaration in find_all(source.root, K.DataDeclaration, K.ImplicitAnsiPort):
        for declarator in find_all(declaration, K.Declarator):
            if declarator.initializer and declarator.name.valueText in state:
                edits.append(source.replace(declarator.initializer, ""))
    return source.edited(edits)


def _assigned(block: Node) -> set[str]:
    return {
        name.getFirstToken().valueText for node in find_all(block, *_ASSIGNMENTS) for name in lvalue_names(node.left)
    }


def changes(source: Source) -> Iterator[Edit]:
    yield from other_edges(source)
    for node in find_all(source.root, *SWAPS, *_ASSIGNMENTS, K.ConditionalPredicate, K.IntegerVectorExpression):
        if not is_logic(node):
            continue
        if node.kind in SWAPS:
            yield source.replace(node.operatorToken, SWAPS[node.kind])
        elif node.kind in _ASSIGNMENTS:
            yield source.replace(node.right, f"({source.text(node.right)}) ^ 1'b1")
        elif node.kind == K.ConditionalPredicate and len(children(node.conditions)) == 1:
            yield source.replace(node, f"!({source.text(node)})")
        elif node.kind == K.IntegerVectorExpression and node.parent.kind not in _ASSIGNMENTS:
            yield source.replace(node, f"({source.text(node)} ^ 1'b1)")


def other_edges(source: Source) -> Iterator[Edit]:
    for edge in find_all(source.root, K.SignalEventExpression):
        if edge.edge and edge.edge.kind != TokenKind.EdgeKeyword:
            yield source.replace(edge.edge, "negedge" if edge.edge.kind == TokenKind.PosEdgeKeyword else "posedge")


def is_logic(node: Node) -> bool:
    """Not a width, an index or a loop's bound, where a change would mostly stop the design from compiling or ending."""
    home = nearest(node, *_BEHAVIOUR, *_SHAPE)
    return home is not None and home.kind in _BEHAVIOUR
