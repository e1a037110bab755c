"""The constants that a design compares its signals with, slice by slice: addresses, opcodes and the like."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pyslang import LiteralBase
from pyslang.ast import BinaryOperator as Op
from pyslang.ast import ExpressionKind, StatementKind, SymbolKind

from rtlgym.verilog.elaboration import constant_of, elaborate
from rtlgym.verilog.syntax import Source, find_all

_EQUALITIES = (Op.Equality, Op.Inequality, Op.CaseEquality, Op.CaseInequality, Op.WildcardEquality)
_ORDERINGS = (Op.LessThan, Op.LessThanEqual, Op.GreaterThan, Op.GreaterThanEqual)
_SELECTS = (ExpressionKind.RangeSelect, ExpressionKind.MemberAccess, ExpressionKind.ElementSelect)
_NEAR = (-2, -1, 0, 1, 2)
_MOST_BITS = 256


@dataclass(frozen=True)
class Field:
    low: int
    width: int
    patterns: tuple[str, ...]
    """In binary, with `?` for a bit that may be anything."""


@dataclass(frozen=True)
class ComparedSignal:
    name: str
    width: int
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class Targets:
    signals: tuple[ComparedSignal, ...]
    depth: int
    """The entries of the largest memory."""


def find_targets(text: str, top: str, parameters: Mapping[str, int]) -> Targets:
    source = Source(text)
    compilation = elaborate(source, [top], parameters)
    root = compilation.getRoot()
    found: dict[tuple[str, int], dict[tuple[int, int], set[str]]] = defaultdict(lambda: defaultdict(set))
    for subject, other, offsets in _comparisons(root):
        if (bits := _constant_bits(other, root)) is None:
            continue
        for symbol, low, width in _slices(subject, root):
            part, bits = bits[-width:].rjust(width, "0"), bits[:-width]
            if symbol is not None and 1 < symbol.type.bitWidth <= _MOST_BITS:
                near = [part] if "?" in part else [f"{(int(part, 2) + d) % (1 << width):0{width}b}" for d in offsets]
                found[symbol.name, symbol.type.bitWidth][low, width].update(near)
    signals = (
        ComparedSignal(*signal, tuple(Field(*place, tuple(sorted(fields[place]))) for place in sorted(fields)))
        for signal, fields in sorted(found.items())
    )
    return Targets(tuple(signals), max(map(_entries, find_all(root, SymbolKind.Variable)), default=0))


def _comparisons(root: Any) -> Iterator[tuple[Any, Any, tuple[int, ...]]]:
    """What is compared, with what, and how far from that the values of interest lie."""
    for node in find_all(root, ExpressionKind.BinaryOp):
        if node.op in _EQUALITIES + _ORDERINGS:
            offsets = _NEAR if node.op in _ORDERINGS else (0,)
            yield from ((node.left, node.right, offsets), (node.right, node.left, offsets))
    for node in find_all(root, StatementKind.Case):
        yield from ((node.expr, label, (0,)) for item in node.items for label in item.expressions)
    for node in find_all(root, ExpressionKind.Inside):
        for item in node.rangeList:
            ends = (item.left, item.right) if item.kind == ExpressionKind.ValueRange else (item,)
            yield from ((node.left, end, _NEAR if len(ends) > 1 else (0,)) for end in ends)


def _constant_bits(expression: Any, root: Any) -> str | None:
    value = constant_of(expression, root)
    if value is None or value.bitWidth > _MOST_BITS:
        return None
    value.setSigned(False)
    return str(value.toString(LiteralBase.Binary, False)).translate(str.maketrans("xzXZ", "????"))


def _slices(expression: Any, root: Any) -> Iterator[tuple[Any, int, int]]:
    """Each part from the right: its signal or None, its lowest bit in that, and its width."""
    while expression.kind == ExpressionKind.Conversion:
        expression = expression.operand
    if expression.kind == ExpressionKind.Concatenation:
        for operand in list(expression.operands)[::-1]:
            yield from _slices(operand, root)
        return
    width, low = max(expression.type.bitWidth, 1), 0
    while expression.kind in _SELECTS and (offset := _offset(expression, root)) is not None:
        expression, low = expression.value, low + offset
    is_signal = expression.kind == ExpressionKind.NamedValue and constant_of(expression, root) is None
    fits = is_signal and 0 <= low <= expression.type.bitWidth - width
    yield expression.symbol if fits else None, low, width


def _offset(select: Any, root: Any) -> int | None:
    whole = select.value.type
    if not whole.isIntegral:
        return None
    if select.kind == ExpressionKind.MemberAccess:
        return int(select.member.bitOffset)
    is_range = select.kind == ExpressionKind.RangeSelect
    if (index := constant_of(select.left if is_range else select.selector, root)) is None or index.hasUnknown:
        return None
    last = select.type.fixedRange.right if is_range and select.type.hasFixedRange else int(index)
    return int(abs(last - whole.fixedRange.right) * whole.bitWidth // whole.fixedRange.width)


def _entries(variable: Any) -> int:
    return int(variable.type.fixedRange.width) if variable.type.isUnpackedArray and variable.type.hasFixedRange else 0
