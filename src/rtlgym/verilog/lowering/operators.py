"""Operators that Icarus lacks, and operators and functions that it gets wrong."""

from collections.abc import Iterator

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.syntax import Edit, Node, Source, children, find_all

_COUNTERS = ("$countones", "$onehot", "$onehot0", "$isunknown")
_SIGNED_ASSIGNMENTS = (
    K.ArithmeticRightShiftAssignmentExpression,
    K.DivideAssignmentExpression,
    K.ModAssignmentExpression,
)


def inside_edits(source: Source) -> Iterator[Edit]:
    """An `inside` within another is left for the next pass."""
    for node in find_all(source.root, K.InsideExpression):
        tests = [_matches(source, node.expr, member) for member in children(node.ranges.valueRanges)]
        yield source.rewrite(node, f"({' || '.join(tests)})")
    yield from case_inside_edits(source)


def case_inside_edits(source: Source) -> Iterator[Edit]:
    for case in find_all(source.root, K.CaseStatement):
        if case.matchesOrInside.valueText == "inside":
            yield from (source.rewrite(case.expr, "1'b1"), source.replace(case.matchesOrInside, ""))
            for item in case.items:
                for member in children(getattr(item, "expressions", ())):
                    yield source.rewrite(member, _matches(source, case.expr, member))


def _matches(source: Source, value: Node, member: Node) -> str:
    subject = f"({source.text(value)})"
    if member.kind != K.ValueRangeExpression:
        return f"({subject} ==? ({source.text(member)}))"
    bounds = ((">=", source.text(member.left)), ("<=", source.text(member.right)))
    return f"({' && '.join(f'{subject} {operator} ({bound})' for operator, bound in bounds if bound != '$')})"


def bit_count_edits(source: Source) -> Iterator[Edit]:
    """In a procedure, Icarus also counts stale bits above an expression, up to the next multiple of 32."""
    for call in find_all(source.root, K.InvocationExpression):
        if call.left.kind == K.SystemName and call.left.systemIdentifier.valueText in _COUNTERS and call.arguments:
            for argument in children(call.arguments.parameters):
                text = source.text(argument).replace("\n", " ")
                if not text.isidentifier():
                    yield source.before(argument, f"{{{{(32 - $bits({text}) % 32){{1'b0}}}}, $unsigned(")
                    yield source.after(argument, ")}")


def signed_assignment_edits(source: Source) -> Iterator[Edit]:
    """In `words[i] >>>= 1`, Icarus forgets that the element is signed."""
    for node in find_all(source.root, *_SIGNED_ASSIGNMENTS):
        operation = f"= {source.text(node.left)} {node.operatorToken.rawText[:-1]} (".replace("\n", " ")
        yield from (source.replace(node.operatorToken, operation), source.after(node.right, ")"))
