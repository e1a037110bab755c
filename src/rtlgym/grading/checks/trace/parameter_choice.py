"""Which of a reference's parameters its prompt asks for, and at which other values a design can fairly be tried.

Nothing says which values are legal, so the choice is cautious. A value keeps the default's parity, stays a power of two
if the default is one, stays within any range that the prompt gives, and draws no new warning from the reference.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.syntax import Node, Source, children, find_all

_MOST_SETTINGS = 8
_WIDEST_DOUBLED = 64
_SPEAKS_OF_PARAMETERS = re.compile(r"param|generic|configur|overrid|default|#\s*\(", re.IGNORECASE)
_RANGE = re.compile(r"(?:between|from|range|any\D{0,12})\D{0,6}(\d+) ?(?:and|to|through|\.\.|-) ?(\d+)", re.IGNORECASE)
_AT_LEAST = re.compile(r"(?:at least|minimum(?: of)?|>=|≥) ?(\d+)|(\d+) or (?:more|greater|larger)", re.IGNORECASE)
_AT_MOST = re.compile(r"(?:at most|up to|maximum(?: of)?|<=|≤) ?(\d+)|(\d+) or (?:less|fewer)", re.IGNORECASE)


@dataclass(frozen=True)
class ParameterChoice:
    asked: dict[str, int | None]
    """The parameters that the prompt asks for, each with its default if that is a whole number and no formula."""
    settings: list[dict[str, int]]
    """Each changes one of them."""


def choose_parameters(reference: str, top: str, prompt: str) -> ParameterChoice:
    source = Source(reference)
    module, compilation = source.units()[top], elaborate(source, [top])
    labels = {str(label).strip() for item in find_all(module, K.StandardCaseItem) for label in item.expressions}
    asked, values = {}, []
    for parameter in compilation.getRoot().topInstances[0].body.parameters:
        if parameter.kind != SymbolKind.Parameter or parameter.isLocalParam or parameter.name in labels:
            continue
        sentences = sentences_on(parameter.name, prompt)
        # State encodings are often parameters in a module's body, and a prompt names the states too.
        if not sentences or not _SPEAKS_OF_PARAMETERS.search(prompt if parameter.isPortParam else sentences):
            continue
        is_whole = parameter.type.isIntegral and not parameter.value.hasUnknown()
        is_derived = find_all(parameter.syntax, K.IdentifierName)
        default = asked[parameter.name] = int(parameter.value.value) if is_whole and not is_derived else None
        if default is not None:
            others = other_values(source, top, parameter.name, default)
            values.append([{parameter.name: value} for value in others if is_allowed(value, default, sentences)])
    known = _diagnostics(source, top, {})
    settings = filter(None, chain.from_iterable(zip_longest(*values)))
    return ParameterChoice(asked, [s for s in settings if _diagnostics(source, top, s) <= known][:_MOST_SETTINGS])


def sentences_on(name: str, prompt: str) -> str:
    sentences = re.split(r"\n|(?<=[.;])\s", prompt.replace("\\_", "_"))
    return "\n".join(sentence for sentence in sentences if re.search(rf"(?<![\w$]){re.escape(name)}\b", sentence))


def other_values(source: Source, top: str, name: str, default: int) -> Iterator[int]:
    uses = [use for use in find_all(source.units()[top], K.IdentifierName) if use.identifier.valueText == name]
    if not uses or default < 0:
        return
    if all(map(chooses_a_mode, uses)):
        yield from sorted(({0, 1} if default < 2 else set()).union(*map(_compared_numbers, uses)) - {default})
        return
    if default < 2:
        yield default + 1
        return
    larger = 2 * default if default % 2 == 0 else default + 2
    smaller = default // 2 if default % 4 == 0 else default - 2
    if smaller >= 2:
        yield smaller
    # A larger value may overflow a counter of fixed width in the reference. A port's width shows that it was meant.
    if smaller < 2 or (larger <= _WIDEST_DOUBLED and _changes_ports(source, top, {name: larger})):
        yield larger


def chooses_a_mode(use: Node) -> bool:
    """The parameter is itself a condition, or is compared with a number."""
    while use.parent.kind in (K.ParenthesizedExpression, K.UnaryLogicalNotExpression):
        use = use.parent
    conditions = (K.ConditionalPattern, K.IfGenerate, K.LogicalAndExpression, K.LogicalOrExpression)
    return use.parent.kind in (*conditions, K.CaseStatement, K.CaseGenerate) or bool(_compared_numbers(use))


def _compared_numbers(use: Node) -> set[int]:
    if use.parent.kind in (K.EqualityExpression, K.InequalityExpression):
        others = [use.parent.left, use.parent.right]
    elif use.parent.kind in (K.CaseStatement, K.CaseGenerate):
        others = [label for item in use.parent.items for label in children(getattr(item, "expressions", ()))]
    else:
        return set()
    plain = {int(other.literal.value) for other in others if other.kind == K.IntegerLiteralExpression}
    vectors = [other.value.value for other in others if other.kind == K.IntegerVectorExpression]
    return plain | {int(vector) for vector in vectors if not vector.hasUnknown}


def _changes_ports(source: Source, top: str, setting: dict[str, int]) -> bool:
    return elaborate_ports(source, top, setting) != elaborate_ports(source, top)


def is_allowed(value: int, default: int, sentences: str) -> bool:
    """A bound that the default itself breaks is about something else."""
    ranges = [(int(low), int(high)) for low, high in _RANGE.findall(sentences)]
    ranges += [(int("".join(numbers)), max(value, default)) for numbers in _AT_LEAST.findall(sentences)]
    ranges += [(0, int("".join(numbers))) for numbers in _AT_MOST.findall(sentences)]
    steps = [int(step) for step in re.findall(r"multiples? of (\d+)", sentences) if int(step)]
    is_within = all(low <= value <= high for low, high in ranges if low <= default <= high)
    return is_within and not any(value % step for step in steps)


def _diagnostics(source: Source, top: str, setting: dict[str, int]) -> set[tuple[str, int]]:
    compilation = elaborate(source, [top], setting)
    return {(str(found.code), source.offset(found.location)) for found in compilation.getAllDiagnostics()}
