"""Measuring how much of a design a test reaches: marks on its statements, and mutants of the logic that is in use."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, zip_longest
from random import Random

from pyslang.ast import ExpressionKind, StatementKind, SymbolKind, VisitAction
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.elaboration import elaborate, truth_of
from rtlgym.verilog.mutants import changes
from rtlgym.verilog.syntax import Edit, Node, Source, find_all, system_call

MARKS = "rtlgym_marks"
"""The module whose array `at` takes the time at which each marked statement last ran."""

_PROCESSES = (K.AlwaysBlock, K.AlwaysFFBlock, K.AlwaysCombBlock, K.AlwaysLatchBlock)
_BRANCHES = (K.ConditionalStatement, K.ElseClause, K.StandardCaseItem, K.DefaultCaseItem)
_NOT_LOGIC = (K.InitialBlock, K.ConcurrentAssertionMember, K.ImmediateAssertStatement, K.ImmediateAssumeStatement)
_IN_USE = (SymbolKind.ProceduralBlock, SymbolKind.ContinuousAssign, SymbolKind.Net, SymbolKind.Subroutine)

Span = tuple[int, int]


def marked(text: str, top: str, parameters: Mapping[str, int]) -> tuple[str, int]:
    """`text` with a mark on each branch that assigns something, and the number of marks."""
    source = Source(text)
    in_use = _bytes_in_use(source, top, parameters)
    firsts: dict[Span, Node] = {}
    for process in find_all(source.root, *_PROCESSES):
        for statement in find_all(process, K.ExpressionStatement):
            branch = statement.parent
            while branch.kind not in (*_BRANCHES, *_PROCESSES):
                branch = branch.parent
            if in_use[source.span(statement)[0]] and not system_call(statement) and branch.kind in _BRANCHES:
                firsts.setdefault(source.span(branch), statement)
    edits = [
        source.replace(statement, f"begin {MARKS}.at[{index}] = $time; {source.text(statement)} end")
        for index, statement in enumerate(firsts.values())
    ]
    return source.edited(edits), len(edits)


def mutations(
    text: str, start: int, top: str, settings: Sequence[Mapping[str, int]], count: int
) -> list[tuple[Edit, list[int]]]:
    """Up to `count` changes to the logic, each with the indices of the settings that use that logic.

    Three in four lie after the byte `start`, where the helpers end. Fewer are the start of more.
    """
    source = Source(text)
    others = [source.span(node) for node in find_all(source.root, *_NOT_LOGIC)]
    others += [source.span(node) for node in find_all(source.root, K.ConditionalStatement) if _only_reports(node)]
    is_logic = [_bytes_in_use(source, top, setting) for setting in settings]
    for flags in is_logic:
        _fill(flags, others, 0)
    edits = sorted({edit for edit in changes(source) if any(flags[edit[0]] for flags in is_logic)})
    Random(0).shuffle(edits)
    own, helpers = [edit for edit in edits if edit[0] >= start], [edit for edit in edits if edit[0] < start]
    mixed = filter(None, chain.from_iterable(zip_longest(own[::3], own[1::3], own[2::3], helpers)))
    return [(edit, [i for i, flags in enumerate(is_logic) if flags[edit[0]]]) for edit in islice(mixed, count)]


def _only_reports(condition: Node) -> bool:
    return all(map(system_call, find_all(condition, K.ExpressionStatement)))


def _bytes_in_use(source: Source, top: str, parameters: Mapping[str, int]) -> bytearray:
    """1 for each byte of a process or assignment that is elaborated, but for branches that parameters switch off."""
    compilation = elaborate(source, [top], parameters)
    root, spans = compilation.getRoot(), set()
    branches: dict[bool, set[Span]] = {True: set(), False: set()}

    def note(symbol: Node) -> object:
        if symbol.syntax is not None:
            spans.add(source.span(symbol.syntax))
        for choice in find_all(symbol, StatementKind.Conditional, ExpressionKind.ConditionalOp):
            truth = truth_of(choice.conditions[0].expr, root)
            is_statement = choice.kind == StatementKind.Conditional
            sides = (choice.ifTrue, choice.ifFalse) if is_statement else (choice.left, choice.right)
            for side, when in zip(sides, (True, False), strict=True):
                if side is not None and side.syntax is not None:
                    branches[truth in (when, None)].add(source.span(side.syntax))
        return VisitAction.Skip

    def enter(block: Node) -> object:
        return VisitAction.Skip if block.isUninstantiated else None

    for instance in root.topInstances:
        instance.visit(lookup_table=dict.fromkeys(_IN_USE, note) | {SymbolKind.GenerateBlock: enter})
    flags = bytearray(len(source.bytes) + 1)
    _fill(flags, spans, 1)
    _fill(flags, branches[False] - branches[True], 0)
    return flags


def _fill(flags: bytearray, spans: Iterable[Span], value: int) -> None:
    for start, end in spans:
        flags[start:end] = bytes([value]) * (end - start)
