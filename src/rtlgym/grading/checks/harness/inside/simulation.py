"""Recording cocotb's tests from inside the simulator, so that no verdict rests on printed text or an exit status."""

import ast
import contextlib
import linecache
import os
import signal
import sys
import traceback
from typing import Any

from . import shims
from .record import is_control_run, is_official_run, note


def keep_pytest_out() -> None:
    """cocotb imports pytest only to word failed assertions, which doubles the cost of a short simulation."""
    sys.modules["pytest"] = None  # type: ignore[assignment]


def observe(regression: Any) -> None:
    manager = regression.RegressionManager
    old = hasattr(manager, "from_discovery")
    rewrite, discover, start = (
        ("_setup_pytest_assertion_rewriting", "from_discovery", "_execute")
        if old
        else ("setup_pytest_assertion_rewriting", "discover_tests", "start_regression")
    )
    plain_discover, plain_start, plain_score = getattr(manager, discover), getattr(manager, start), manager._score_test

    def noted_discover(*arguments: Any) -> Any:
        sys.modules.pop("pytest", None)
        try:
            shims.restore_tests(os.environ.get("MODULE", "").replace(",", " ").split() if old else arguments[1:])
            return plain_discover(*arguments)
        except BaseException as error:
            note("unready", message=_describe(error))
            raise

    def noted_start(self: Any) -> None:
        setattr(manager, start, plain_start)
        _begin([test for test in (self._queue if old else self._test_queue) if not test.skip], old)
        plain_start(self)

    def noted_score(self: Any, *arguments: Any) -> Any:
        test, outcome = arguments if old else (self._test, arguments[0])
        before = self.passed
        result = plain_score(self, *arguments)
        passed = result[0] if old else self.passed > before
        message = "" if passed else _describe(getattr(outcome, "error", None))
        note("test", name=getattr(test, "name", None) or test.__qualname__, passed=passed, message=message)
        return result

    setattr(manager, rewrite, staticmethod(lambda *modules: None))
    setattr(manager, discover, staticmethod(noted_discover) if old else noted_discover)
    setattr(manager, start, noted_start)
    manager._score_test = noted_score


def _begin(tests: list[Any], old: bool) -> None:
    import cocotb.handle

    from . import hang, signals

    note("plan", count=len(tests))
    if is_control_run():
        note("plan", os.environ["RTLGYM_PLAN"], count=len(tests))
        os._exit(0)
    if not is_official_run():
        signals.guard_stimulus(cocotb.handle.ModifiableObject if old else cocotb.handle.ValueObjectBase)
    # vvp would end in silence on SIGTERM, and the tests that were left would count against the design.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    hang.watch()


def _describe(error: object) -> str:
    if not isinstance(error, BaseException):
        return "the simulation ended before the test did"
    if isinstance(error, AssertionError):
        return (str(error) or _comparison(error))[:1000]
    return f"{type(error).__name__}: {error}"[:1000]


def _comparison(error: AssertionError) -> str:
    """What a bare `assert` compared, with the values that can be had without running anything again."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    try:
        statement = ast.parse(linecache.getline(frame.f_code.co_filename, line).strip()).body[0]
    except (SyntaxError, IndexError):
        statement = None
    if not isinstance(statement, ast.Assert):
        return "an assertion failed"
    inner = {node.value for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
    values = {}
    for node in ast.walk(statement.test):
        if isinstance(node, ast.Name | ast.Attribute) and node not in inner and "(" not in (text := ast.unparse(node)):
            with contextlib.suppress(Exception):
                if not callable(value := eval(text, frame.f_globals, frame.f_locals)):
                    values[text] = str(value)
    seen = ", ".join(f"{text} is {value}" for text, value in values.items())
    return f"expected {ast.unparse(statement.test)}" + (f", but {seen}" if seen else "")
