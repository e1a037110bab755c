"""The settings of a module's parameters that its test tries: the defaults, small depths, other modes, its parents'.

Each set changes many parameters at once, one by one for as long as the reference stays legal: it elaborates, no index
goes out of range, and none of its own checks at the start of a simulation objects.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from pyslang.ast import StatementKind, SymbolKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.grading.checks.trace.parameter_choice import chooses_a_mode, is_allowed, other_values, sentences_on
from rtlgym.verilog.elaboration import elaborate, truth_of
from rtlgym.verilog.syntax import Node, Source, find_all, nearest

Setting = dict[str, int]

_MOST_PARENTS, _MIXED_SETS = 2, 2
_CHARACTERS_ELABORATED = 2_000_000
_MOST_ELABORATIONS = 120
_IS_A_DEPTH = re.compile(r"depth|size|len|^lg|count|cycles|time|div|period|delay|entries|words|max|baud", re.IGNORECASE)
_OUT_OF_RANGE = re.compile(r"OOB|Reversed|Range|Empty|Divide|Division|Replication")
_OBJECTS = re.compile(r"\$(error|fatal|finish|stop)\b")


def parameter_sets(text: str, top: str, prompt: str, parents: Sequence[Mapping[str, int]]) -> list[Setting]:
    """The first is the defaults, or what is nearest to them if they are only placeholders."""
    chooser = _Chooser(text, top, prompt)
    if not chooser.defaults:
        return [{}]
    base = chooser.first_legal()
    small = {name: values for name in chooser.defaults if (values := chooser.small_values(name))}
    modes = {name: values for name, values in chooser.others.items() if name in chooser.modes}
    sizes = {name: values for name, values in chooser.others.items() if name not in chooser.modes}
    shallow = chooser.changed(base, small)
    sets = [base, chooser.changed(shallow, {name: v for name, v in sizes.items() if name not in small})]
    sets.append(chooser.changed(shallow, modes))
    given = ({name: value for name, value in parent.items() if name in chooser.defaults} for parent in parents)
    wanted = [setting for parent in given if (setting := chooser.plain(base | parent)) not in sets]
    sets += [setting for setting in wanted[:_MOST_PARENTS] if chooser.is_legal(setting)]
    random = Random(0)
    for _ in range(_MIXED_SETS):
        picks = {name: [random.choice(values)] for name, values in (sizes | modes).items() if random.random() < 0.5}
        sets.append(chooser.changed(shallow, dict(random.sample(sorted(picks.items()), len(picks)))))
    plain = list(map(chooser.plain, sets))
    return [setting for index, setting in enumerate(plain) if setting not in plain[:index]]


class _Chooser:
    def __init__(self, text: str, top: str, prompt: str) -> None:
        self._source, self._top, self._prompt = Source(text), top, prompt
        self._elaborations = min(_MOST_ELABORATIONS, _CHARACTERS_ELABORATED // len(text))
        self.defaults, self.modes = dict[str, int](), set[str]()
        self.others: dict[str, list[int]] = {}
        module, compilation = self._source.units().get(top), elaborate(self._source, [top])
        for parameter in (p for instance in compilation.getRoot().topInstances for p in instance.body.parameters):
            uses = [use for use in find_all(module, K.IdentifierName) if use.identifier.valueText == parameter.name]
            if uses and _is_free(parameter, uses):
                self.defaults[parameter.name] = int(parameter.value.value)
                is_a_bit = parameter.type.bitWidth == 1
                self.modes |= {parameter.name} if is_a_bit or all(map(chooses_a_mode, uses)) else set()
                values = [1 - self.defaults[parameter.name]] if is_a_bit else self._other_values(parameter.name, uses)
                fitting = [value for value in values if value.bit_length() <= parameter.type.bitWidth]
                self.others |= {parameter.name: fitting} if fitting else {}
        self._known = self._faults({})

    def plain(self, setting: Setting) -> Setting:
        return {name: value for name, value in setting.items() if value != self.defaults[name]}

    def first_legal(self) -> Setting:
        """A size of 0 is often only there because tools need a default."""
        zeros = [name for name, value in self.defaults.items() if not value and name not in self.modes]
        for value in (4, 8) if self._known and zeros else ():
            if (faults := self._faults(setting := dict.fromkeys(zeros, value))) < self._known:
                self._known = faults
                return setting
        return {}

    def small_values(self, name: str) -> list[int]:
        """For a parameter that sets how deep or how slow the design is, the smallest first."""
        default = self.defaults[name]
        in_a_memory = any(
            re.search(rf"\b{name}\b", str(dimension))
            for declarator in find_all(self._source.units()[self._top], K.Declarator)
            for dimension in declarator.dimensions
        )
        if name in self.modes or not (in_a_memory or _IS_A_DEPTH.search(name)):
            return []
        values = (4, 8, 16, 64) if default > 16 else (2, 3, 4) if default & default - 1 else (2, 4)
        return self._allowed(name, [value for value in values if value < default])

    def changed(self, setting: Setting, choices: Mapping[str, Sequence[int]]) -> Setting:
        """With the first legal value of each parameter."""
        if self.is_legal(together := setting | {name: values[0] for name, values in choices.items()}):
            return together
        for name, values in choices.items():
            setting = next((trial for value in values if self.is_legal(trial := setting | {name: value})), setting)
        return setting

    def is_legal(self, setting: Setting) -> bool:
        self._elaborations -= 1
        return self._elaborations >= 0 and self._faults(setting) <= self._known

    def _other_values(self, name: str, uses: list[Node]) -> list[int]:
        values = list(other_values(self._source, self._top, name, self.defaults[name]))
        if name not in self.modes and self.defaults[name] < 2:
            # It is a switch if it is ever a condition, and otherwise a size.
            is_switch = any(map(chooses_a_mode, uses)) and not any(map(_is_in_a_range, uses))
            self.modes |= {name} if is_switch else set()
            values = (
                [1 - self.defaults[name]] if is_switch else [4, *values] if any(map(_is_in_a_range, uses)) else values
            )
        return self._allowed(name, values)

    def _allowed(self, name: str, values: list[int]) -> list[int]:
        return [value for value in values if is_allowed(value, self.defaults[name], sentences_on(name, self._prompt))]

    def _faults(self, setting: Setting) -> set[tuple[str, int]]:
        source = self._source
        compilation = elaborate(source, [self._top], setting)
        found = (d for d in compilation.getAllDiagnostics() if d.isError() or _OUT_OF_RANGE.search(str(d.code)))
        faults = {(str(diagnostic.code), source.offset(diagnostic.location)) for diagnostic in found}
        root = compilation.getRoot()
        for instance in root.topInstances:
            ports = [port for port in instance.body.portList if port.kind == SymbolKind.Port]
            faults |= {(port.name, 0) for port in ports if "[-1:0]" in str(port.type)}
        for block in find_all(root, SymbolKind.ProceduralBlock):
            if block.syntax is not None and block.syntax.kind == K.InitialBlock:
                faults |= {("objects", source.span(check.syntax)[0]) for check in _objections(block.body, root)}
        return faults


def _is_free(parameter: Node, uses: list[Node]) -> bool:
    """A whole number that an instance may set, and that is neither derived from another nor the name of a state."""
    if parameter.kind != SymbolKind.Parameter or parameter.isLocalParam or not parameter.type.isIntegral:
        return False
    if not parameter.value or parameter.value.hasUnknown() or int(parameter.value.value) < 0:
        return False
    assigned = (K.NonblockingAssignmentExpression, K.AssignmentExpression)
    is_a_state = any(use.parent.kind in (K.StandardCaseItem, *assigned * (not parameter.isPortParam)) for use in uses)
    return not is_a_state and not find_all(parameter.syntax, K.IdentifierName, K.StringLiteralExpression)


def _is_in_a_range(use: Node) -> bool:
    return nearest(use, K.VariableDimension) is not None


def _objections(statement: Node, root: Node) -> Iterator[Node]:
    """The checks that are sure to fail as `statement` runs."""
    if statement.kind == StatementKind.Block:
        yield from _objections(statement.body, root)
    elif statement.kind == StatementKind.List:
        yield from (check for part in statement.list for check in _objections(part, root))
    elif statement.kind == StatementKind.ImmediateAssertion:
        yield from [statement] * (truth_of(statement.cond, root) is False)
    elif statement.kind == StatementKind.Conditional:
        truth = truth_of(statement.conditions[0].expr, root)
        # Admission silences a call by putting it under a condition that is always false.
        is_silenced = str(statement.syntax.predicate).strip() == "1'b0"
        if truth is not None and (taken := statement.ifTrue if truth or is_silenced else statement.ifFalse):
            yield from _objections(taken, root)
    elif statement.kind == StatementKind.ExpressionStatement:
        yield from [statement] * bool(_OBJECTS.match(statement.syntax.getFirstToken().valueText))
