"""The numbers in a design that a stimulus must reach: its constants, and how long its counters run."""

import math

import pyslang
from pyslang import LiteralBase
from pyslang.ast import SymbolKind
from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.syntax import Node, Source, find_all, integer_literals, nearest

_COMPARISONS = (
    *(K.EqualityExpression, K.InequalityExpression, K.LessThanExpression, K.LessThanEqualExpression),
    *(K.GreaterThanExpression, K.GreaterThanEqualExpression),
)
_RISES = (K.AddExpression, K.AddAssignmentExpression, K.PostincrementExpression, K.UnaryPreincrementExpression)
_FALLS = (
    K.SubtractExpression,
    K.SubtractAssignmentExpression,
    K.PostdecrementExpression,
    K.UnaryPredecrementExpression,
)
_MAX_BITS = 1024


class Numbers:
    def __init__(self, source: Source, top: str) -> None:
        self._root = source.root
        self._parameters: dict[str, set[int]] = {}
        compilation = elaborate(source, [top])
        if find_all(source.root, K.ParameterDeclaration):
            for parameter in find_all(compilation.getRoot(), SymbolKind.Parameter):
                self._parameters.setdefault(parameter.name, set()).update(_plain(parameter.value.value))

    def constants(self) -> list[int]:
        """Literals, and the values of parameters."""
        return sorted(self._in(self._root))

    def horizon(self) -> int:
        """The cycles until every counter has met the constant that it counts to or from, if each waits for the last."""
        assignments = find_all(self._root, K.NonblockingAssignmentExpression, K.AssignmentExpression)
        steps = [node for node in find_all(self._root, *_RISES, *_FALLS) if self._is_step(node)]
        rising, falling = ({_name(_first(node)) for node in steps if node.kind in kinds} for kinds in (_RISES, _FALLS))
        bounds = [(node.left, node.right) for node in assignments if _name(node.left) in falling - rising]
        for node in find_all(self._root, *_COMPARISONS):
            bounds += [(node.left, node.right), (node.right, node.left)]
        limits = dict.fromkeys(rising | falling, 0)
        for counter, bound in bounds:
            if (name := _name(counter)) in limits:
                limits[name] = max([limits[name], *self._in(bound)])
        return min(math.prod(limit + 1 for limit in limits.values()), 2**32)

    def _is_step(self, node: Node) -> bool:
        """`n + 1` or `n--`, but not in a width, an index or the head of a loop."""
        if _name(_first(node)) in ("", *self._parameters) or (hasattr(node, "right") and self._in(node.right) != {1}):
            return False
        home = nearest(node, K.ExpressionStatement, K.ContinuousAssign, K.ElementSelect)
        return home is not None and home.kind != K.ElementSelect

    def _in(self, node: Node) -> set[int]:
        named = (self._parameters.get(token.valueText, ()) for token in find_all(node, TokenKind.Identifier))
        return {number for group in (*map(_plain, integer_literals(node)), *named) for number in group}


def _first(step: Node) -> Node:
    return step.left if hasattr(step, "left") else step.operand


def _name(node: Node) -> str:
    """Of a signal or a part of one. Empty for any other expression."""
    return "".join(str(node).split()) if node.kind in (K.IdentifierName, K.IdentifierSelectName) else ""


def _plain(number: object) -> list[int]:
    if not isinstance(number, pyslang.SVInt) or number.hasUnknown or number.bitWidth > _MAX_BITS:
        return []
    return [int(number.toString(LiteralBase.Hex, False), 16)]
