"""Shims for harnesses written against a cocotb between 1.9 and 2.0, which no release runs.

Each restores what such a harness counted on, where 2.0 would raise or do nothing. None turns an x or z into a number.
"""

import importlib
import sys
from collections.abc import Generator, Iterable
from types import FunctionType, ModuleType
from typing import Any

_tests: dict[str, list[Any]] = {}
"""What `cocotb.test` made, in order, by the module that called it."""


def for_runner(runner: Any) -> None:
    """bare-define: `defines={"NAME": None}`."""
    literal = runner._as_sv_literal
    runner._as_sv_literal = lambda value: "1" if value is None else literal(value)


def for_cocotb(cocotb: Any) -> None:
    _record_tests(cocotb)
    if not cocotb.__version__.startswith("1."):
        _moved_names(cocotb)
        _odd_clock_period()
        _one_bit_vector()
        _input_nets()
        _read_only_twice()
        _signal_as_index()


def restore_tests(modules: Iterable[str]) -> None:
    """same-name-tests: that cocotb ran every declared test. Releases run only those that still have a name."""
    for module in modules:
        names, tests = vars(importlib.import_module(module)), _tests.get(module, [])
        bound = {id(value): name for name, value in names.items()}
        if any(id(test) not in bound for test in tests):
            for number, test in enumerate(tests):
                name = bound.get(id(test), f"hidden test {number}")
                names.pop(name, None)  # Tests run in the order of the module's names.
                names[name] = test


def _record_tests(cocotb: Any) -> None:
    def recording(decorator: Any) -> Any:
        def decorate(*arguments: Any, **options: Any) -> Any:
            made = decorator(*arguments, **options)
            if isinstance(made, FunctionType):  # It was given options, and is still to get the test.
                return recording(made)
            _tests.setdefault(sys._getframe(1).f_globals["__name__"], []).append(made)
            return made

        return decorate

    cocotb.test = recording(cocotb.test)


def _moved_names(cocotb: Any) -> None:
    # `handle` first, since cocotb's modules import each other in a circle.
    for name in ("handle", "regression", "result", "utils"):
        importlib.import_module(f"cocotb.{name}")

    def stand_in(name: str, find: Any) -> None:
        module = sys.modules[f"cocotb.{name}"] = ModuleType(f"cocotb.{name}")

        def public(attribute: str) -> Any:
            if attribute.startswith("_"):
                raise AttributeError(attribute)
            return getattr(find(), attribute)

        vars(module)["__getattr__"] = public
        setattr(cocotb, name, module)

    stand_in("runner", lambda: importlib.import_module("cocotb_tools.runner"))
    stand_in("sim_time_utils", lambda: cocotb.utils)
    cocotb.regression.get_sim_time = cocotb.utils.get_sim_time
    cocotb.result.TestFailure = type("TestFailure", (AssertionError,), {})
    cocotb.coroutine = lambda function: function


def _odd_clock_period() -> None:
    """A period of an odd number of steps. The period is kept, and the low half gets the spare step."""
    from cocotb.clock import Clock
    from cocotb.utils import get_sim_steps

    plain = Clock.__init__

    def init(self: Any, signal: Any, period: Any, unit: str = "step", *more: Any, **options: Any) -> None:
        steps = get_sim_steps(period, options.get("units") or unit, round_mode="round")
        if steps % 2 and steps > 1 and options.get("period_high") is None:
            period, unit, options = steps, "step", options | {"units": None, "period_high": steps // 2}
        plain(self, signal, period, unit, *more, **options)

    Clock.__init__ = init


def _one_bit_vector() -> None:
    """A one-bit signal's value was a vector, as wider ones still are."""
    from cocotb.types import Logic, LogicArray

    def as_vector(name: str) -> property:
        return property(lambda bit: getattr(LogicArray([bit]), name))

    for name in ("to_unsigned", "to_signed", "integer", "signed_integer", "binstr"):
        setattr(Logic, name, as_vector(name))
    Logic.__getitem__ = lambda bit, index: LogicArray([bit])[index]


def _input_nets() -> None:
    """`dut_init` zeroes each signal whose type is `GPI_NET`, which 2.0 never reports, so that inputs would float."""
    from cocotb.handle import SimHandleBase

    from .signals import direction

    def kind(handle: Any) -> str:
        return "GPI_NET" if direction(handle) == "input" else str(handle._handle.get_type_string())

    SimHandleBase._type = property(kind)


def _read_only_twice() -> None:
    """Waiting for the read-only phase while in it goes straight on."""
    from cocotb.triggers import ReadOnly, current_gpi_trigger

    plain = ReadOnly.__await__

    def wait(trigger: Any) -> Generator[Any, None, Any]:
        if not isinstance(current_gpi_trigger(), ReadOnly):
            yield from plain(trigger)
        return trigger

    ReadOnly.__await__ = wait


def _signal_as_index() -> None:
    """`dut.memory[dut.pointer]`."""
    from cocotb.handle import ArrayObject, ValueObjectBase

    plain = ArrayObject.__getitem__

    def element(array: Any, index: Any) -> Any:
        return plain(array, int(index.value) if isinstance(index, ValueObjectBase) else index)

    ArrayObject.__getitem__ = element
