"""Holds each family to a Python model that is built from the text of a prompt and from nothing else.

A model takes a `Prompt`. For a combinational design it returns `outputs(inputs)`, and for a sequential one
`(state after reset, step(state, inputs), outputs(state, inputs))`. Inputs are numbers by name, and outputs are
numbers in the order of the ports, which are cut to their width here. None is a don't-care.
"""

import os
import random
import re
from collections import defaultdict
from functools import cache
from itertools import product

import pytest

from rtlgym.problems.families import FAMILIES
from rtlgym.problems.generate import generate

SIMULATED = int(os.environ.get("RTLGYM_TEST_INSTANCES", "2"))
COMPARED = 100


class Prompt:
    """A prompt's ports, clock, reset and enable, and the rest of it as `text`."""

    def __init__(self, prompt):
        head, self.text = prompt.split("\n\n" if "with these ports:" in prompt else "\n", 1)
        declared = re.findall(r"(input|output)(?: reg)? (?:\[(\d+):0\] )?(\w+)[,)]", head)
        ports = [(name, kind, int(top or 0) + 1) for kind, top, name in declared]
        ports += re.findall(r"- (\w+): (input|output), (\d+) bit", head)
        self.inputs = {name: int(width) for name, kind, width in ports if kind == "input"}
        self.outputs = {name: int(width) for name, kind, width in ports if kind == "output"}
        self.out, self.width = next(iter(self.outputs.items()))
        self.clock = self.enable = self.reset = self.asserted = self.asynchronous = None
        if "edge of" in self.text:
            self.clock, self.enable = self.find(r"(?:rising|positive) edge of (\w+), (?:if (\w+) is 1, )?")
            [self.reset] = filter(None, self.find(r"reset input (\w+) has priority|(\w+) is an active.* with priority"))
            self.asserted = int(self.says("active-high", unless="active-low"))
            self.asynchronous = self.says("asynchronous", unless=" synchronous")

    def find(self, pattern):
        match = re.search(pattern, self.text)
        assert match, f"{pattern!r} is not in {self.text!r}"
        return [int(group) if group and group.isdigit() else group for group in match.groups()]

    def numbers(self, pattern):
        """The list of numbers in the pattern's one group."""
        return [int(number) for number in str(*self.find(pattern)).split(",")]

    def waveform(self):
        """The signals' values at each moment, whichever way time runs."""
        table = re.search(r"(?ms)^time .*?(?=^In the waveform, _ is 0 and - is 1|\Z)", self.text)[0]
        rows = [line.split() for line in table.splitlines()]
        names, *moments = zip(*rows, strict=True) if rows[0][1] == "0" else rows
        levels = {"_": 0, "-": 1}
        return [{name: int(levels.get(v, v)) for name, v in zip(names, row, strict=True)} for row in moments]

    def says(self, this, unless):
        """Which of two things the prompt says. It must say one."""
        assert bool(re.search(this, self.text)) != bool(re.search(unless, self.text)), self.text
        return bool(re.search(this, self.text))

    def register(self, step):
        """The model of a design whose one output is its whole state."""
        [start] = self.find(rf"sets {self.out} to (\d+)")
        return start, lambda q, inputs: step(q, inputs) % 2**self.width, lambda q, inputs: [q]


def respond(prompt, model, samples):
    """The outputs just before each clock edge, or None until a reset has acted."""
    start, step, outputs = model if prompt.clock else (0, None, lambda _, inputs: model(inputs))
    state = None if prompt.clock else 0
    widths = prompt.outputs.values()
    for inputs in samples:
        resetting = prompt.clock and inputs[prompt.reset] == prompt.asserted
        if resetting and prompt.asynchronous:
            state = start
        yield None if state is None else [v and v % 2**w for v, w in zip(outputs(state, inputs), widths, strict=True)]
        if prompt.clock and not inputs[prompt.clock]:
            if resetting:
                state = start
            elif state is not None and inputs.get(prompt.enable, 1):
                state = step(state, inputs)


def assert_reference_follows(problem, model, grader):
    prompt, trace = Prompt(problem.prompt), grader.reference_trace(problem)
    assert {port.name: port.width for port in trace.inputs} == prompt.inputs
    assert {port.name: port.width for port in trace.outputs} == prompt.outputs
    samples = list(trace.samples())
    stimulus = [{name: int(bits, 2) for name, bits in inputs.items()} for inputs, _ in samples]
    compared = 0
    for expected, (inputs, outputs) in zip(respond(prompt, model(prompt), stimulus), samples, strict=True):
        if expected is not None:
            compared += 1
            values = zip(prompt.outputs.items(), expected, strict=True)
            bits = {name: "x" * w if v is None else f"{v:0{w}b}" for (name, w), v in values}
            assert outputs == bits, f"{problem.id}, inputs {inputs}\n{problem.prompt}"
    assert compared > 0.9 * len(samples)


@cache
def noise(widths):
    rng = random.Random(0)
    return [[rng.getrandbits(width) for width in widths] for _ in range(3000)]


def stimulus(prompt):
    """The same values for any two designs with ports of the same widths."""
    for cycle, values in enumerate(noise(tuple(prompt.inputs.values()))):
        inputs = dict(zip(prompt.inputs, values, strict=True))
        if prompt.clock:
            inputs |= {prompt.clock: 0, prompt.reset: prompt.asserted ^ bool(cycle % 300)}
        yield inputs


def assert_sides_behave_differently(family, model):
    sides = defaultdict(lambda: {"train": [], "test": []})
    for split in ("train", "test"):
        for problem in generate(COMPARED, 0, split, [family]):
            prompt = Prompt(problem.prompt)
            ports = tuple(prompt.inputs.values()), tuple(prompt.outputs.values())
            sides[ports, prompt.asserted, prompt.asynchronous][split].append((prompt, model(prompt)))
    for designs in sides.values():
        for pair in product(designs["train"], designs["test"]):
            first, second = (respond(prompt, design, stimulus(prompt)) for prompt, design in pair)
            assert any(a != b for a, b in zip(first, second, strict=True)), [prompt.text for prompt, _ in pair]


@pytest.fixture
def check_family(grader):
    """Checks that references do what their prompts say, and that no test design behaves like a train design."""

    def check(family, model):
        unseen = FAMILIES[family].unseen
        for problem in generate(SIMULATED, 0, "unseen" if unseen else "train", [family]):
            assert_reference_follows(problem, model, grader)
        if not unseen:
            assert_sides_behave_differently(family, model)

    return check
