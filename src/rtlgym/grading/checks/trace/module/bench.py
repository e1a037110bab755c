"""A module at one setting of its parameters: its ports and channels, its inputs, and recordings of its reference."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.mute import without_endings
from rtlgym.grading.checks.design_check import admitted_reference
from rtlgym.grading.checks.trace.module.masks import masked, merged, rows_of
from rtlgym.grading.checks.trace.probe import probe_test, trace_text
from rtlgym.grading.checks.trace.reference_run import MADE_LIMITS, ReferenceRun, reference_roles
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators.simulation import Run, Test, simulate
from rtlgym.grading.stimulus.directed_inputs import DirectedInputs
from rtlgym.grading.stimulus.lanes import lanes_of
from rtlgym.grading.stimulus.random_inputs import HandshakeRules, drawn_words, playing
from rtlgym.module_test import KeptInputs, ModuleTest
from rtlgym.problem import Problem
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Verdict
from rtlgym.verilog.clocks import InputRoles, roles_by_name
from rtlgym.verilog.compared_fields import Targets, find_targets
from rtlgym.verilog.flat_ports import WRAPPER, flat_ports
from rtlgym.verilog.mutants import without_initial_state
from rtlgym.verilog.unused import without_unused_items

_KNOWN_WITHOUT_A_START = 0.8
_UNKNOWN_AS_ZERO = bytes.maketrans(b"xz", b"00")


class Bench:
    def __init__(self, problem: Problem, context: GradingContext, parameters: Mapping[str, int]) -> None:
        self.problem, self.context = problem, context.with_simulator(SimulatorName.ICARUS)
        self.parameters, self.top = dict(parameters), str(problem.top)
        self.reference = self._pruned(admitted_reference(problem, self.context))
        self.flat = context.parse(flat_ports, self.reference.text, self.top, self.parameters)
        self.outputs = [port for port in self.flat.ports if port.direction == "output"]
        if self.flat.fault or not self.outputs:
            raise BrokenProblem(f"it needs a testbench, since {self.flat.fault or 'its reference has no output'}")
        self.roles = self._roles(module := problem.module_test or ModuleTest())
        inputs = (port for port in self.flat.ports if port.direction == "input")
        self.inputs = sorted(inputs, key=lambda port: port.name not in self.roles.clocks)
        self.lanes = lanes_of(module.channels, [*self.inputs, *self.outputs], self.roles.clocks)
        self.input_bits = sum(port.width for port in self.inputs)
        self.sample_bits = sum(port.width for port in self.flat.ports)
        self.simulator = self.context.simulator.name
        """The one that last ran the reference."""

    @cached_property
    def targets(self) -> Targets:
        """None are known of a design that is too large for the parser's cap."""
        with suppress(BrokenProblem):
            return self.context.parse(find_targets, self.reference.text, self.top, self.parameters)
        return Targets((), 0)

    @cached_property
    def directed(self) -> DirectedInputs:
        return DirectedInputs(self.inputs, self.roles, self.targets.signals)

    def words(self, kept: KeptInputs) -> list[int]:
        words = drawn_words(self.inputs, self.roles, 0, kept.general) if kept.general else []
        # The stretches that follow count on starting with the clock low.
        words += words[-1:] * (len(words) % 2)
        for stretch in kept.stretches:
            words += self.directed.words(stretch)
        return words + [int(word, 16) for steps in kept.counterexamples for word in steps]

    def subject(self, design: Design) -> Design:
        """Made inputs may break an assumption that a design guards with `$fatal`."""
        wrapper = {f"{WRAPPER}.sv": self.flat.wrapper} if self.flat.wrapper else {}
        return replace(
            design if design is self.reference else self._pruned(design), files=without_endings(design.files) | wrapper
        )

    def _pruned(self, design: Design) -> Design:
        if any("endpackage" in text for text in design.library.values()):
            with suppress(WorkerFailed):
                library = self.context.worker().call(
                    without_unused_items, design.library, "".join(design.files.values())
                )
                return replace(design, library=library)
        return design

    def test(self, words: Sequence[int], rules: HandshakeRules | None = None, floating: Collection[str] = ()) -> Test:
        """With `rules`, the stimulus follows the design's handshakes and keeps to the problem's limits."""
        stimulus = playing(words, self.inputs, self.roles, 0, self.problem.input_limits if rules else (), rules)
        top, parameters = (WRAPPER, {}) if self.flat.wrapper else (self.top, self.parameters)
        return probe_test(top, self.inputs, self.outputs, self.roles, stimulus, parameters, floating)

    @property
    def rules(self) -> HandshakeRules:
        columns, start = {}, 0
        for port in self.inputs:
            columns[port.name], start = start, start + port.width
        return HandshakeRules(self.lanes, self.outputs, [(columns[name], to) for name, to in self.roles.resets.items()])

    def run(self, test: Test, steps: int, design: Design | None = None) -> Run:
        """Of the reference, or of a `design` that we made from it."""
        run = simulate(self.problem, self.subject(design or self.reference), self.context, test, MADE_LIMITS)
        if isinstance(run, Verdict):
            raise BrokenProblem(f"its reference does not run. {run.feedback}")
        if len(trace_text(run)) != steps * self.sample_bits:
            raise BrokenProblem("its reference does not run to the end of a made test")
        self.simulator = run.simulator
        return run

    def record(self, words: Sequence[int], fair: bool = False) -> ReferenceRun:
        """The reference under `words`, made legal. Other designs get a recording of the inputs that it got.

        If `fair`, outputs that rest on a register's starting value are left open, as long as most outputs remain.
        """
        run = self.run(self.test(words, self.rules), len(words))
        inputs = [row[: self.input_bits] for row in rows_of(trace_text(run), self.sample_bits)]
        played = [int(b"0" + bits.translate(_UNKNOWN_AS_ZERO), 2) for bits in inputs]
        if any(b"x" in bits for bits in inputs):
            run = self.run(self.test(played), len(played))
        text = masked(trace_text(run), self.sample_bits, self.input_bits, self.rules, 2 * self.directed.reset_cycles)
        if fair and run.simulator == SimulatorName.ICARUS:
            text = self._without_starting_values(text, played)
        trace = Trace.of(self.inputs, self.outputs, text, self.roles)
        return ReferenceRun(self.test(played, floating=trace.floating_outputs()), trace, run.limits)

    def _without_starting_values(self, text: bytes, played: list[int]) -> bytes:
        files = {name: self.context.parse(without_initial_state, code) for name, code in self.reference.files.items()}
        if files == self.reference.files or not self.roles.resets:
            return text
        test, design = self.test(played), self.subject(replace(self.reference, files=files))
        run = simulate(self.problem, design, self.context, test, MADE_LIMITS)
        if isinstance(run, Verdict) or len(other := trace_text(run)) != len(text):
            return text
        both, output_bits = merged(text, other), len(played) * (self.sample_bits - self.input_bits)
        is_enough = output_bits - both.count(b"x") >= _KNOWN_WITHOUT_A_START * (output_bits - text.count(b"x"))
        return both if is_enough else text

    def _roles(self, module: ModuleTest) -> InputRoles:
        found = reference_roles(self.problem, self.context)
        flags = [port.name for port in self.flat.ports if port.direction == "input" and port.width == 1]
        parts = roles_by_name([name for name in flags if re.search(r"[.\[]", name)])
        clocks = [*found.clocks, *parts.clocks] if module.clocks is None else module.clocks
        resets = found.resets | parts.resets if module.resets is None else module.resets
        return replace(
            found,
            clocks=[name for name in flags if name in clocks],
            resets={name: resets[name] for name in flags if name in resets and name not in clocks},
        )
