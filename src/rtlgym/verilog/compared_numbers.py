"""The numbers that a testbench may expect of a design."""

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.syntax import Source, find_all, integer_literals

_EQUALITIES = (K.EqualityExpression, K.InequalityExpression, K.CaseEqualityExpression, K.CaseInequalityExpression)
_HOLDERS = (K.AssignmentExpression, K.EqualsValueClause, K.OrderedArgument)


def compared_numbers(text: str) -> list[int]:
    """The literals that `text` compares with, and then those that it stores or passes on, the last first."""
    source, numbers = Source(text), []
    for node in find_all(source.root, *_EQUALITIES)[::-1] + find_all(source.root, *_HOLDERS)[::-1]:
        numbers += [abs(int(value)) for value in integer_literals(node) if not value.hasUnknown]
    return list(dict.fromkeys(numbers))
