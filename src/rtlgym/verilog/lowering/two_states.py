"""Rewriting a design for Verilator, so that it has an x where a four-state simulator would, and the same values."""

from collections import Counter
from collections.abc import Iterator

from pyslang.ast import ExpressionKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.lowering.operators import case_inside_edits
from rtlgym.verilog.syntax import Edit, Node, Source, children, find_all

_Z_TO_X = str.maketrans("zZ?", "xxx")
_ASSIGNING = (K.AssignmentExpression, K.NonblockingAssignmentExpression, K.EqualsValueClause)
_PASSING_ON = (
    K.ParenthesizedExpression,
    K.ConditionalExpression,
    K.ConcatenationExpression,
    K.MultipleConcatenationExpression,
)
_MAY_WRITE = (
    K.InvocationExpression,
    K.PostincrementExpression,
    K.PostdecrementExpression,
    K.UnaryPreincrementExpression,
    K.UnaryPredecrementExpression,
)
_PART_OF_A_NAME = (K.ScopedName, K.MemberAccessExpression, K.ElementSelectExpression)


def for_two_states(text: str, keeps_z: bool) -> str:
    """Flattened `text`, rewritten. Verilator compares the ranges of `case inside` without their signs."""
    for rewrite in (_select_edits, case_inside_edits, *[_z_edits] * (not keeps_z)):
        source = Source(text)
        text = source.edited(rewrite(source))
    return text


def _z_edits(source: Source) -> Iterator[Edit]:
    """An x for each z that is assigned. The z's in patterns stay, and so do those on a bus with another driver."""
    for unit in source.units().values():
        driving = [one for assign in find_all(unit, K.ContinuousAssign) for one in children(assign.assignments)]
        drivers = Counter(source.text(assignment.left) for assignment in driving)
        for literal in find_all(unit, K.IntegerVectorExpression, K.UnbasedUnsizedLiteralExpression):
            node = literal.parent
            while node.kind in _PASSING_ON:
                node = node.parent
            is_value = node.kind in _ASSIGNING and node.parent.parent.kind != K.ParameterDeclaration
            if is_value and not (node.parent.kind == K.ContinuousAssign and drivers[source.text(node.left)] > 1):
                yield source.replace(literal, source.text(literal).translate(_Z_TO_X))


def _select_edits(source: Source) -> Iterator[Edit]:
    """Verilator wraps an index that is out of range, and gives a signed packed array's sign to its elements."""
    compilation = elaborate(source, partial=True)
    selects = find_all(compilation.getRoot(), ExpressionKind.ElementSelect)
    for select in {source.span(one.syntax): one for one in selects if _is_plain_read(source, one.syntax)}.values():
        array, element, node = select.value.type, select.type, select.syntax
        if not (array.hasFixedRange and element.isIntegral) or element.isEnum or element.isStruct:
            continue
        before, after = ("$unsigned(", ")") if array.isSigned and not element.isSigned else ("", "")
        if select.selector.constant is None and array.fixedRange.lower >= 0:
            # A function's argument keeps its own width, as an index does.
            cast = "$signed" if select.selector.type.isSigned else "$unsigned"
            index, name = f"{cast}({source.text(node.selectors[0].selector)} )", f"{node.identifier.rawText} "
            before, after = f"({index} >= $low({name}) && {index} <= $high({name}) ? {before}", f"{after} : 1'sbx)"
        yield from (source.before(node, before.replace("\n", " ")), source.after(node, after))


def _is_plain_read(source: Source, node: Node | None) -> bool:
    """`name[index]` on the right of an assignment, where nothing can change it, nor be changed by its index."""
    if node is None or node.kind != K.IdentifierSelectName or len(node.selectors) != 1:
        return False
    if node.parent.kind in _PART_OF_A_NAME or find_all(node, *_MAY_WRITE):
        return False
    while node.parent is not None and node.parent.kind not in (*_ASSIGNING, *_MAY_WRITE):
        node = node.parent
    if node.parent is None or node.parent.kind in _MAY_WRITE:
        return False
    return node.parent.kind == K.EqualsValueClause or source.span(node) == source.span(node.parent.right)
