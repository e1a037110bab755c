"""Rewards: a verdict's facts, weighted into one number.

Under every built-in reward, each correct design outranks each wrong one. A verdict that says nothing about the answer
(`error`, `unsupported`) has the reward `None`, which trainers leave out of the group's baseline.
"""

import math
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from numbers import Real
from typing import Any

from rtlgym.errors import InputError
from rtlgym.plugins import describe_failure, installed, is_plugin, load_plugin
from rtlgym.verdict import Quality, Stage, Status, Structure, Verdict

_NEARLY_ALL = 1 - 1e-6
# With no reference, a figure is set against these. Any others would rank a group's designs in the same order.
_TYPICAL_FIGURES = {"area": 1000.0, "delay": 1.0, "power": 100.0}
# Chance alone gives a constant about half of the checks of a one-bit output.
_FARMABLE_SHARE = 0.6
_ANALYSES = frozenset({"lint", "quality", "coverage"})
_first_warning = threading.Lock()


class RewardName(StrEnum):
    STAGED = "staged"
    PASS_RATE = "pass-rate"
    HIERARCHICAL = "hierarchical"
    BINARY = "binary"


def _coefficient(default: float, meaning: str) -> float:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Coefficients:
    """A reward's weights. Every flag, recipe key and setting of these names is made from this class."""

    format_coef: float = _coefficient(0.1, "The staged reward for a well-formed reply.")
    syntax_coef: float = _coefficient(0.3, "The staged reward for compiling.")
    test_coef: float = _coefficient(1.0, "The staged reward for passing every test.")
    lint_coef: float = _coefficient(0.1, "The hierarchical reward for clean lint and synthesis.")
    area_coef: float = _coefficient(0.3, "The weight of area in the hierarchical reward.")
    delay_coef: float = _coefficient(0.1, "The weight of delay in the hierarchical reward.")
    power_coef: float = _coefficient(0.1, "The weight of power in the hierarchical reward.")


def coefficients_in(settings: Mapping[str, Any]) -> dict[str, float]:
    """The entries of `settings` that are coefficients."""
    return {item.name: settings[item.name] for item in fields(Coefficients) if item.name in settings}


@dataclass(frozen=True)
class _Named:
    """A base of its own puts the name before the coefficients, as `Reward`'s first argument."""

    name: str = RewardName.STAGED


@dataclass(frozen=True)
class Reward(Coefficients, _Named):
    """A named reward, which turns a verdict into a number. Any name but the built-in ones is a plug-in's."""

    def __post_init__(self) -> None:
        if unknown := self.needs - _ANALYSES:
            raise InputError(f"the reward {self.name} needs {sorted(unknown)}; choose from {sorted(_ANALYSES)}")
        coefficients = coefficients_in(vars(self)).values()
        if not (math.isfinite(sum(coefficients)) and min(coefficients) >= 0):
            raise InputError("the reward coefficients must be finite and at least 0")
        if self._weigh(False, True, True) <= self._weigh(True, True, False):
            raise InputError(
                f"--test-coef ({self.test_coef}) must be above --format-coef ({self.format_coef}), "
                "or a wrong design in a fence would earn as much as a correct one without"
            )
        if self._levels(function=1, lint=0) <= self._levels(function=_NEARLY_ALL, lint=1):
            raise InputError(
                f"--lint-coef ({self.lint_coef}) must be below 0.8, the weight of passing the test, "
                "or a tidy wrong design would earn as much as an untidy correct one"
            )

    @property
    def quality_coef(self) -> float:
        return self.area_coef + self.delay_coef + self.power_coef

    @property
    def needs(self) -> frozenset[str]:
        """The grader's settings that must be on for a verdict to hold all that this reward weighs."""
        if self.name == RewardName.HIERARCHICAL:
            weights = {"lint": self.lint_coef, "quality": self.quality_coef}
            return frozenset(name for name, weight in weights.items() if weight > 0)
        return frozenset(getattr(_plugin(self.name), "needs", ()))

    def __call__(self, verdict: Verdict) -> float | None:
        if not verdict.judged:
            return None
        if function := _plugin(self.name):
            return _checked(self.name, function, verdict)
        if verdict.status is Status.REJECTED:
            return 0.0
        if self.name == RewardName.STAGED:
            return self._weigh(verdict.well_formed, verdict.compiled, verdict.passed)
        if self.name == RewardName.PASS_RATE:
            _warn_if_farmable(verdict)
            return 0.5 if verdict.status is Status.UNTESTED else _share_above(verdict, 0)
        if self.name == RewardName.HIERARCHICAL:
            return self._hierarchical(verdict)
        return float(verdict.passed)

    def _weigh(self, well_formed: bool, compiled: bool, passed: bool) -> float:
        return round(self.format_coef * well_formed + self.syntax_coef * compiled + self.test_coef * passed, 12)

    def _hierarchical(self, verdict: Verdict) -> float:
        if not verdict.compiled:
            return 0.1 * (verdict.stage is Stage.PORTS)
        lint = _tidiness(verdict.structure)
        if not verdict.passed:
            return self._levels(min(_share_above(verdict, verdict.baseline), _NEARLY_ALL), lint)
        return round(self._levels(1, lint) + (self._quality(verdict.quality) if lint else 0), 12)

    def _levels(self, function: float, lint: float) -> float:
        """Until a design passes, lint pays less as function pays more, so that together they never reach a pass."""
        return round(0.2 + 0.8 * function + self.lint_coef * lint * (1 if function == 1 else 1 - function), 12)

    def _quality(self, quality: Quality | None) -> float:
        """Half of the weight at the reference's cost, and towards all of it as the cost falls."""
        if quality is None or quality.area is None or not quality.faithful or not self.quality_coef:
            return 0.0
        cost = 1.0
        for name, weight in (("area", self.area_coef), ("delay", self.delay_coef), ("power", self.power_coef)):
            if (figure := getattr(quality, name)) is not None:
                cost *= quality.relative.get(name, figure / _TYPICAL_FIGURES[name]) ** (weight / self.quality_coef)
        return self.quality_coef / (1 + cost)


def _plugin(name: str) -> Callable[[Verdict], Any] | None:
    """None for a built-in reward, whose name no plug-in can take."""
    if name in list(RewardName):
        return None
    if not isinstance(name, str) or not is_plugin("rewards", name):
        known = ", ".join([*RewardName, *installed("rewards")])
        raise InputError(f"unknown reward {name!r}; choose from {known}, or give package.module:function")
    function: Callable[[Verdict], Any] = load_plugin("rewards", name)
    if not callable(function):
        raise InputError(f"the reward {name} is not a function")
    return function


def _checked(name: str, function: Callable[[Verdict], Any], verdict: Verdict) -> float | None:
    try:
        value = function(verdict)
    except Exception as error:
        cause = describe_failure(error)
        raise InputError(f"the reward {name} failed on a `{verdict.status}` verdict: {cause}") from error
    if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(f"the reward {name} gave {value!r:.80}; it must give a finite number or None")
    return None if value is None else float(value)


def _warn_if_farmable(verdict: Verdict) -> None:
    """Once in a process, since a trainer asks at every step."""
    share = verdict.baseline / (verdict.checks_total or math.inf)
    if share > _FARMABLE_SHARE and _first_warning.acquire(blocking=False):
        from rtlgym.progress import notice  # It takes a while to import, and `--help` reads this module.

        notice(
            f"Warning: on one of these problems, pass-rate pays {share:.2f} for a design that does no work, such as a "
            "constant output, so RL can learn to write one. Use the reward staged, or hierarchical for partial credit."
        )


def _share_above(verdict: Verdict, baseline: int) -> float:
    """The share of the checks beyond `baseline` that passed. Only a pass reaches 1."""
    if verdict.passed:
        return 1.0
    if verdict.status is not Status.MISMATCH or verdict.checks_total <= baseline:
        return 0.0
    passed = min(verdict.checks_passed, verdict.checks_total - 1)
    return max(0.0, (passed - baseline) / (verdict.checks_total - baseline))


def _tidiness(structure: Structure | None) -> float:
    """Each warning costs a tenth, down to a half. A worse flaw costs everything."""
    return max(0.5, 1 - 0.1 * structure.warnings) if structure and structure.sound else 0.0
