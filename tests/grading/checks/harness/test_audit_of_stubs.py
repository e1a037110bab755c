import pytest

from rtlgym.audit.usability import audit_problems


@pytest.mark.parametrize(("a", "stub_passes"), [(15, True), (3, False)])
def test_a_stub_takes_its_ports_from_a_harness_where_nothing_else_gives_them(inc, grader, a, stub_passes):
    test = f"dut.a.value = {a}; await Timer(1, 'ns'); assert int(dut.y.value) == {(a + 1) % 16}"
    [audit] = audit_problems([inc.problem(test)], grader, mutants=0, seeds=1)
    assert (audit.stub_passes, audit.usable) == (stub_passes, not stub_passes), audit.findings
