"""Telling what a design does: in words, in formulas, by its well-known name, as a truth table or as a waveform.

Signals stay marks in the text. Which mention introduces a port is known only once the whole text stands in order.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from rtlgym.problems.composed.design import (
    Assign,
    Block,
    Choice,
    Constant,
    Design,
    Expression,
    Instance,
    Machine,
    Operation,
    Register,
    Signal,
    Split,
    targets,
)
from rtlgym.problems.composed.expressions import ORDERINGS
from rtlgym.problems.composed.names import Names
from rtlgym.problems.composed.phrases import listed, phrases, say, wording
from rtlgym.problems.composed.reference import Notation
from rtlgym.problems.composed.simulation import settle
from rtlgym.problems.families._choices import SeededRandom

MARK = r"@(\d+)([@!])"
"""A signal's number, then `@` where a description of the port would fit, or `!` where only its name does."""

_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight")


def mention(signal: Signal) -> str:
    return f"@{signal.number}@"


def bare(signal: Signal) -> str:
    return f"@{signal.number}!"


def in_words(number: int) -> str:
    return _SMALL_NUMBERS[number] if number < len(_SMALL_NUMBERS) else str(number)


def pick_telling(design: Design, rng: SeededRandom) -> str:
    """One of the tellings that suit the design."""
    is_small = not design.clocking and not design.part and all(port.width == 1 for port in design.ports)
    tables = ["truth_table", "waveform"] * (is_small and 2 <= len(design.inputs) <= 4 and len(design.outputs) <= 2)
    if design.outputs[0].role == "minterms":
        return rng.pick("truth_table", "truth_table", "truth_table", "waveform", "formulas")
    if design.title in phrases()["titles"] and rng.chance(40):
        return "title"
    return rng.pick(*["words"] * 14, *["formulas"] * 2, *tables * (len(design.inputs) < 4))


class Narrator:
    def __init__(self, design: Design, names: Names, telling: str, rng: SeededRandom) -> None:
        self._design, self._names, self._telling, self._rng = design, names, telling, rng
        self._notation = Notation(design, names, bare)

    def sentences(self) -> list[str]:
        """Without capitals or full stops. One that has several lines ends in a list or a table."""
        design = self._design
        if self._telling in ("truth_table", "waveform"):
            return [self._table()]
        told = [self._title()] if self._telling == "title" else [s for b in design.blocks for s in self._block(b)]
        reset = list(self._reset())
        return [*self._part(), *self._rng.pick(told + reset, told + reset, reset + told), *self._notes()]

    def _say(self, key: str, /, **fields: object) -> str:
        return say(key, self._rng, **fields)

    def _block(self, block: Block) -> Iterator[str]:
        for signal in targets(block):
            if signal in self._design.internals:
                size = self._names.parameter if signal.width == self._design.parameter else signal.width
                yield self._say("statements.internal", y=bare(signal), size=f"{size}-bit")
        y = mention(block.target)
        match block:
            case Assign():
                yield self._statement(block.target, block.value)
            case Split(value=Operation() as total):
                yield self._say("statements.adder", y=y, high=mention(block.high), **self._fields(total))
            case Split():
                upper, lower = (f"{s.width} bits" if s.width > 1 else "bit" for s in targets(block))
                x = self._value(block.value)
                yield self._say("statements.split", y=y, high=mention(block.high), x=x, upper=upper, lower=lower)
            case Choice():
                yield self._choice(block)
            case Register():
                yield self._register(block)
            case Machine():
                yield from self._machine(block)
            case Instance():
                given = listed([mention(signal) for signal in block.connections])
                yield self._say("hierarchy.instance", y=y, part=self._names.part, all=given)

    def _statement(self, target: Signal, value: Expression) -> str:
        y = mention(target)
        if self._telling == "formulas":
            return self._say("statements.formula", y=bare(target), x=self._notation.expression(value))
        if not isinstance(value, Operation):
            return self._say(
                f"statements.{'copy' if isinstance(value, Signal) else 'constant'}", y=y, x=self._value(value)
            )
        if value.operator == "mux":
            return self._say("statements.mux", y=y, **self._fields(value))
        is_condition = value.width == 1 and value.operator in ("not", *phrases()["conditions"])
        if is_condition and (value.operator not in phrases()["values"] or self._rng.chance(40)):
            return self._say("statements.condition", y=y, when=self._condition(value))
        return self._say("statements.value", y=y, x=self._value(value))

    def _value(self, value: Expression) -> str:
        if isinstance(value, Signal):
            return mention(value)
        if isinstance(value, Constant):
            return self._constant(value)
        if self._telling == "formulas":
            return self._notation.expression(value)
        table = "words" if value.width > 1 and value.operator in phrases()["words"] else "values"
        return self._say(f"{table}.{value.operator}", **self._fields(value))

    def _constant(self, constant: Constant) -> str:
        if constant.width == 1:
            return self._rng.pick(str(constant.value), str(constant.value), f"logic {constant.value}")
        if not constant.value:
            return self._rng.pick("0", "zero", "all zeros")
        if constant.value == 2**constant.width - 1 and constant.width > 8:
            return "all ones"
        literal = self._notation.sized(constant)
        plain = {"d": str(constant.value), "h": f"0x{constant.value:X}"}.get(self._names.radix, literal)
        return self._rng.pick(plain, plain, literal)

    def _fields(self, value: Operation) -> dict[str, object]:
        """What a phrase may say of an operation. An operand that is itself an operation stands in brackets."""
        is_mux = value.operator == "mux"
        operands = [self._operand(operand, value) for operand in value.operands[is_mux:]]
        return dict(zip("abc"[is_mux:], operands, strict=False)) | {
            "all": listed(operands),
            "infix": f" {value.operator.upper()} ".join(operands),
            "every": "both" if len(operands) == 2 else "all",
            "when": self._condition(value.operands[0]) if is_mux else "",
            "n": value.amount,
            "width": value.width,
            "top": value.amount + value.width - 1,
        }

    def _operand(self, operand: Expression, of: Operation) -> str:
        if isinstance(operand, Constant) and of.operator == "join":
            return self._notation.sized(operand)
        return f"({self._value(operand)})" if isinstance(operand, Operation) else self._value(operand)

    def _condition(self, value: Expression) -> str:
        if not isinstance(value, Operation):
            return self._say("conditions.high", a=self._value(value))
        if value.operator == "not":
            return self._say("conditions.low", a=self._value(value.operands[0]))
        is_plain = not any(isinstance(operand, Operation) for operand in value.operands)
        if value.operator in ("and", "or") and (not is_plain or self._rng.flip()):
            clauses = [
                f"({self._condition(o)})" if isinstance(o, Operation) and o.operator != "not" else self._condition(o)
                for o in value.operands
            ]
            return f" {value.operator} ".join(clauses)
        operator = "differ" if (value.operator, len(value.operands)) == ("xor", 2) else value.operator
        return self._say(f"conditions.{operator}", **self._fields(value))

    def _choice(self, choice: Choice) -> str:
        fields = {"y": mention(choice.target), "selector": mention(choice.selector)}
        values, width = [self._value(value) for value in choice.values], choice.selector.width
        form = self._rng.pick("{}", "{}", f"{width}'b{{:0{width}b}}")
        codes = [form.format(code) for code in range(len(values))]
        if len(values) < 2**width:
            codes[-1] = self._say("statements.other_codes")
        elif not any(isinstance(value, Operation) for value in choice.values) and self._rng.chance(40):
            return self._say("statements.in_order", all=listed(values), codes=listed(codes), **fields)
        case = wording("statements.case", self._rng)
        cases = [case.substitute(code=code, x=value) for code, value in zip(codes, values, strict=True)]
        return self._say("statements.choice", **fields) + self._run_on_or_listed(cases)

    def _run_on_or_listed(self, items: Sequence[str]) -> str:
        bullet = self._rng.pick("\n- ", "\n  ", None, None)
        return "".join(bullet + item for item in items) if bullet else " " + "; ".join(items)

    def _tick(self) -> str:
        clocking = self._design.clocking
        assert clocking
        edges = ("falling", "negative", "falls") if clocking.falling else ("rising", "positive", "rises")
        fields = {"clock": mention(clocking.clock), "name": bare(clocking.clock), "moves": edges[2]}
        return self._say("clocked.edge", edge=self._rng.pick(*edges[:2]), **fields)

    def _register(self, register: Register) -> str:
        fields = {"y": mention(register.target), "tick": self._tick()}
        rules = [
            fields | {"when": self._condition(when) if when else "", "step": self._step(register.target, value)}
            for when, value in register.rules
        ]
        if len(rules) == 1:
            return self._say("clocked.one_condition" if rules[0]["when"] else "clocked.one_rule", **rules[0])
        told = [self._say("clocked.first", **rules[0])]
        told += [self._say("clocked.later" if rule["when"] else "clocked.last", **rule) for rule in rules[1:]]
        told += [self._say("clocked.holds")] * (bool(rules[-1]["when"]) and self._rng.flip())
        return self._say("clocked.rules", rules=self._run_on_or_listed(told), **fields).replace(":  ", ": ")

    def _step(self, target: Signal, value: Expression) -> str:
        if isinstance(value, Constant):
            return self._say("steps.constant" if value.value else "steps.zero", x=self._value(value))
        if isinstance(value, Signal) or (target not in value.operands and value.operator != "mux"):
            return self._say("steps.value", x=self._value(value))
        if self._telling == "formulas":
            return f"becomes {self._value(value)}"
        by_one = value.operator in ("increase", "decrease") and value.amount == 1
        return self._say(f"steps.{value.operator}{'_one' * by_one}", **self._fields(value))

    def _machine(self, machine: Machine) -> Iterator[str]:
        states, style = self._names.states, "Mealy" if machine.gate else "Moore"
        yield self._say("machines.opening", style=style, all=listed(states), tick=self._tick())
        rows = [
            {"state": name, "input": bare(state.input), "low": states[low], "high": states[high]}
            for name, state in zip(states, machine.states, strict=True)
            for low, high in [state.successors]
        ]
        if self._rng.chance(30):
            yield "\n".join(["state | input | next if 0 | next if 1", *(" | ".join(row.values()) for row in rows)])
        else:
            arc = wording("machines.arc", self._rng)
            yield "the transitions are:" + self._run_on_or_listed([arc.substitute(row) for row in rows])
        active, gate = listed([states[n] for n in machine.active], "or"), machine.gate and mention(machine.gate)
        yield self._say(f"machines.{style.lower()}", y=mention(machine.target), all=active, gate=gate)

    def _reset(self) -> Iterator[str]:
        clocking = self._design.clocking
        if not clocking or not clocking.reset:
            yield from [self._say("clocked.no_reset")] * (bool(clocking) and self._rng.flip())
            return
        registers = [block for block in self._design.blocks if isinstance(block, Register)]
        cleared = [bare(register.target) for register in registers if not register.reset_value.value]
        effects = [self._say("clocked.restarts", x=state) for state in self._names.states[:1]]
        effects += [self._say("clocked.clears", all=listed(cleared))] * bool(cleared)
        effects += [
            self._say("clocked.sets", y=bare(register.target), x=self._constant(register.reset_value))
            for register in registers
            if register.reset_value.value
        ]
        timing = "asynchronous" if clocking.asynchronous else "synchronous"
        yield self._say(
            "clocked.reset",
            reset=mention(clocking.reset),
            level=f"active{self._rng.pick('-', '-', ' ')}{'low' if clocking.active_low else 'high'}",
            value=int(not clocking.active_low),
            timing=timing,
            timingly=f"{timing}ly",
            promptly=self._say(f"clocked.{timing}"),
            effect=listed(effects),
        )
        if any(len(register.rules) > 1 for register in registers) and self._rng.chance(70):
            yield self._say("clocked.reset_wins")

    def _part(self) -> Iterator[str]:
        if part := self._design.part:
            [inside], inputs = part.blocks, listed([bare(port) for port in part.inputs])
            assert isinstance(inside, Assign)
            size = f"{inside.target.width}-bit"
            opening = self._say("hierarchy.part", part=self._names.part, size=size, all=inputs, y=bare(inside.target))
            yield f"{opening}. In that module, {self._statement(inside.target, inside.value)}"

    def _title(self) -> str:
        [block] = self._design.blocks
        value = getattr(block, "value", None)
        fields = dict(zip("abc", map(mention, self._design.inputs), strict=False))
        if isinstance(value, Operation):
            fields = dict(zip("abc", map(self._value, value.operands), strict=False))
        fields |= {"y": mention(block.target), "high": mention(targets(block)[0])}
        tick = self._tick() if self._design.clocking else ""
        title = self._say(f"titles.{self._design.title}", count=len(self._design.inputs), tick=tick, **fields)
        return self._say("notes.title", x=title)

    def _table(self) -> str:
        design = self._design
        settled = [
            settle(design, {}, dict(zip(design.inputs, bits, strict=True)))
            for bits in product((0, 1), repeat=len(design.inputs))
        ]
        if self._telling == "waveform":
            moments = self._rng.sample(settled, len(settled))
            lines = [f"{bare(port)}: {' '.join(str(values[port]) for values in moments)}" for port in design.ports]
            return "\n".join([self._say("tables.wave"), *lines])
        rows = [[*map(bare, design.ports)], *([str(values[port]) for port in design.ports] for values in settled)]
        return "\n".join([self._say("tables.truth"), *map(self._rng.pick(" | ", " ", "  ").join, rows)])

    def _notes(self) -> Iterator[str]:
        operators = {operation.operator for operation in self._design.operations}
        if any(signal.signed for signal in self._design.inputs):
            yield self._say("notes.signed")
        elif operators & {*ORDERINGS, "minimum", "maximum", "distance", "product"} and self._rng.chance(70):
            yield self._say("notes.unsigned")
        if operators & {"add", "subtract", "increase", "decrease", "scale"} and self._rng.chance(40):
            yield self._say("notes.wraps")
        if not self._design.clocking and self._rng.chance(12):
            yield self._say("notes.combinational")
