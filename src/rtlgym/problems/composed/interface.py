"""Telling a design's ports: in a list, a table or a header, in a sentence, or where the text first needs each."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from string import Template

from rtlgym.problems.composed.behaviour import MARK, bare, in_words
from rtlgym.problems.composed.design import Design, Signal
from rtlgym.problems.composed.names import Names
from rtlgym.problems.composed.phrases import choose, listed, phrases, say
from rtlgym.problems.composed.reference import Notation
from rtlgym.problems.families._choices import SeededRandom

BLOCKS = {"bullets": 22, "table": 6, "header": 7, "by_direction": 7}
"""The layouts that stand apart from the text, and their shares in a hundred."""
PROSE = {"sentence": 14, "groups": 16, "inline": 28}


class Interface:
    def __init__(self, design: Design, names: Names, rng: SeededRandom) -> None:
        self._design, self._names, self._rng = design, names, rng
        self._notation = Notation(design, names, bare)
        self._bits_in_words = rng.chance(10)
        timing = [port for port in design.ports if port not in (*design.inputs, *design.outputs)]
        inputs = rng.sample(design.inputs, len(design.inputs)) if rng.chance(15) else design.inputs
        self.order = [*((*timing, *inputs) if rng.chance(88) else (*inputs, *timing)), *design.outputs]
        """The ports, in the order in which they are told."""

    def block(self, layout: str) -> tuple[str, str]:
        """A sentence that leads in, and the lines of the block."""
        rng, lead = self._rng, say("ports.lead", self._rng)
        if layout == "header":
            header = Notation(self._design, self._names, self._names.signals.__getitem__).header
            code = header(self._names.module, self.order, rng.pick("", "", "logic"))
            return say("ports.header", rng), rng.pick(code, f"```verilog\n{code}\n```", re.sub(r"\n *", " ", code))
        if layout == "table":
            order = rng.pick((0, 1, 2), (0, 1, 2), (0, 2, 1), (1, 0, 2))
            rows = [rng.pick(*phrases()["ports"]["columns"]), ["---"] * 3]
            rows += [[fields["name"], fields["direction"], fields["width"]] for fields in map(self._fields, self.order)]
            return lead, "\n".join(f"| {' | '.join(row[column] for column in order)} |" for row in rows)
        if layout == "by_direction":
            forms, (start, between) = self._forms("items"), rng.pick((" ", ", "), (" ", ", "), ("\n- ", "\n- "))
            sides = [(side, self._each(forms, ports)) for side, ports in groupby(self.order, self._direction)]
            return "", "\n".join(f"{side.title()}s:{start}{between.join(items)}" for side, items in sides)
        forms, bullet = self._forms("lines"), rng.pick("- ", "- ", " - ", "* ", "  ", "")
        if "1" not in forms[1] and rng.chance(40):
            lead = rng.pick(f"{say('ports.one_bit', rng)}. {lead}", f"{lead[:-1]}. {say('ports.one_bit', rng)}.")
        return rng.pick(lead, lead, lead, ""), "\n".join(bullet + line for line in self._each(forms, self.order))

    def sentence(self, layout: str) -> str:
        if layout == "groups":
            return say("ports.has", self._rng, all=self._grouped(self.order))
        forms, design = self._forms("items"), self._design
        inputs = listed(self._each(forms, [port for port in self.order if port not in design.outputs]))
        outputs = listed(self._each(forms, design.outputs))
        return say("ports.sides" if inputs else "ports.only_outputs", self._rng, inputs=inputs, outputs=outputs)

    def introduced(self, sentences: Sequence[str]) -> list[str]:
        """The sentences with each port described where it is first mentioned, and one more for the other ports."""
        forms, waiting, met = self._forms("mentions"), {str(port.number): port for port in self.order}, []

        def describe(mark: re.Match[str]) -> str:
            if mark[2] == "!" or mark[1] not in waiting:
                return mark[0]
            met.append(port := waiting.pop(mark[1]))
            is_obvious = port.role in ("clock", "reset", "reset_low") and self._rng.chance(65)
            return mark[0] if is_obvious else self._each(forms, [port])[0]

        told = [re.sub(MARK, describe, sentence) for sentence in sentences]
        rest = list(waiting.values())
        self.order = sorted(met + rest, key=lambda port: (port in self._design.outputs, port in self._design.inputs))
        if not rest:
            return told
        others = say("ports.also" if met else "ports.has", self._rng, all=self._grouped(rest))
        return [*told, others] if met else [others, *told]

    def _grouped(self, ports: Sequence[Signal]) -> str:
        forms, told = self._forms("mentions"), []
        for _, alike in groupby(ports, lambda port: (self._direction(port), port.width, port.role == "clock")):
            first, *others = alike
            if others:
                names, count = listed([bare(port) for port in (first, *others)]), in_words(len(others) + 1)
                told.append(say("ports.group", self._rng, all=names, count=count, **self._fields(first)))
            else:
                told += self._each(forms, [first])
        return ", ".join([*told[:-1], f"and {told[-1]}"]) if len(told) > 1 else told[0]

    def _forms(self, kind: str) -> list[str]:
        """How to write a wide port, and how to write a single bit."""
        return [choose(form, self._rng) for form in self._rng.pick(*phrases()["ports"][kind])]

    def _each(self, forms: Sequence[str], ports: Iterable[Signal]) -> list[str]:
        return [Template(forms[port.width == 1]).substitute(self._fields(port)) for port in ports]

    def _direction(self, port: Signal) -> str:
        return "output" if port in self._design.outputs else "input"

    def _fields(self, port: Signal) -> dict[str, str]:
        number = in_words(port.width) if self._bits_in_words else str(port.width)
        width = self._names.parameter if port.width == self._design.parameter else number
        return {
            "name": bare(port),
            "direction": self._direction(port),
            "width": width,
            "bits": f"{width} bit{'s' * (port.width > 1)}",
            "size": f"{width}-bit",
            "range": self._notation.range(port),
        }
