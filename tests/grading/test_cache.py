from contextlib import closing

import pytest

from rtlgym.grading import cache
from rtlgym.verdict import Stage, Status, Verdict


@pytest.mark.parametrize("name", ["grading/grader.py", "formats/cvdp_harness.py", "verdict.py"])
def test_no_verdict_outlives_the_code_that_gave_it(name, tmp_path, monkeypatch):
    source = tmp_path / "rtlgym" / name
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "rtlgym" / "grading" / "cache.py"))
    monkeypatch.setattr(cache, "_grader_digest", cache._grader_digest.__wrapped__)
    with closing(cache.VerdictCache(tmp_path / "verdicts.sqlite")) as verdicts:

        def feedback(code, fresh):
            source.write_text(code)
            return verdicts.get("facts", lambda: Verdict(Status.PASSED, Stage.TEST, fresh)).feedback

        assert [feedback("old", "1"), feedback("old", "2"), feedback("new", "3")] == ["1", "1", "3"]
