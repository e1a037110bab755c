"""The pytest plug-in that records each test function, and stops a run whose verdict is settled."""

from collections.abc import Generator

import pytest

from .record import MISSING_SIGNAL, is_control_run, note, this_case


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        note("failure", message=report.longreprtext.strip().rpartition("\n")[2].removeprefix("E").strip())


def pytest_runtest_logstart(nodeid: str) -> None:
    note("case", name=nodeid.rpartition("::")[2])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed:
        note("failure", message=call.excinfo.exconly()[:1000] if call.excinfo else "it passed, and should not have")
        if not is_control_run() and any(map(_settles, this_case())):
            item.session.shouldfail = "the design does not compile or fit, or its simulation did not end"
    return report


def _settles(event: dict[str, object]) -> bool:
    if event["event"] == "test":
        return MISSING_SIGNAL.match(str(event["message"])) is not None
    return event["event"] == "tool" and event["name"] in ("iverilog", "vvp") and event["code"] != 0
