"""Designs that may be wrong versions of a reference, with every kind of bug in turn. Only a test can tell which are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, zip_longest
from random import Random

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.grading.checks.mutation.bug_kinds import CORNER, bug_kind
from rtlgym.verilog.bugs import bugs
from rtlgym.verilog.clocks import InputRoles
from rtlgym.verilog.mutants import is_logic
from rtlgym.verilog.ports import Port
from rtlgym.verilog.syntax import Edit, Node, Source, find_all

_SLIPS_SORTED = 100


def candidates(text: str, top: str, ports: Sequence[Port], roles: InputRoles, count: int) -> list[tuple[str, str]]:
    """Up to `count` versions of flattened `text`, each with its kind of bug. The same text always gives the same."""
    source, random = Source(text), Random(0)
    unit = source.units()[top]
    slips = [*bugs(text), *_asynchronous_resets(source, unit, roles)]
    by_kind: dict[str, list[Edit]] = defaultdict(list)
    for edit in random.sample(slips, min(len(slips), _SLIPS_SORTED)):
        by_kind[_kind_of(source, edit)].append(edit)
    corners = list(_corner_cases(source, unit, ports, roles))
    by_kind[CORNER] = random.sample(corners, len(corners))
    turns = zip_longest(*([(kind, edit) for edit in edits] for kind, edits in by_kind.items()))
    return [(kind, source.edited([edit])) for kind, edit in islice(filter(None, chain(*turns)), count)]


def _kind_of(source: Source, edit: Edit) -> str:
    start, end, new = edit
    return bug_kind(source.bytes[start:end].decode(), new)


def _asynchronous_resets(source: Source, unit: Node, roles: InputRoles) -> Iterator[Edit]:
    for block in find_all(unit, K.AlwaysBlock, K.AlwaysFFBlock):
        events = [event for event in find_all(block, K.SignalEventExpression) if event.edge]
        names = {token.valueText for token in find_all(block, TokenKind.Identifier)}
        for name, level in roles.resets.items() if len(events) == 1 else ():
            if name in names:
                yield source.after(events[0], f" or {'posedge' if level else 'negedge'} \\{name} ")


def _corner_cases(source: Source, unit: Node, ports: Sequence[Port], roles: InputRoles) -> Iterator[Edit]:
    """An assignment whose lowest bit is wrong only while an input, or the register itself, has an extreme value."""
    control = {*roles.clocks, *roles.resets}
    inputs = [port for port in ports if port.direction == "input" and port.width and port.name not in control]
    words, flags = [port for port in inputs if port.width > 1], [port.escaped for port in inputs if port.width == 1]
    tests = [test for port in words[:4] for test in (f"&{port.escaped}", f"~|{port.escaped}")]
    tests += [f"{a.escaped} == {b.escaped}" for a, b in combinations(words[:3], 2) if a.width == b.width]
    tests += [f"{every}{{{', '.join(flags[:6])}}}" for every in ("&", "~|") if flags]
    for node in find_all(unit, K.AssignmentExpression, K.NonblockingAssignmentExpression)[:_SLIPS_SORTED]:
        is_register = node.kind == K.NonblockingAssignmentExpression
        for test in [*tests, *[f"&{source.text(node.left)}"] * is_register] if is_logic(node) else ():
            yield source.replace(node.right, f"({source.text(node.right)}) ^ ({test})")
