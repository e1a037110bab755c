import json

import pytest

from rtlgym.cli import app
from rtlgym.training import self_test


@pytest.mark.parametrize(("ok", "code"), [(True, None), (None, None), (False, 2)])
def test_only_a_training_path_that_was_tried_and_failed_fails_the_command(ok, code, monkeypatch, capsys):
    monkeypatch.setattr(self_test, "check_training_paths", lambda sandbox: [self_test.PathResult("sft", ok, "why")])
    monkeypatch.setattr("rtlgym.doctor.describe_accelerator", lambda: "none")
    assert app(["doctor", "--train", "--json"], standalone_mode=False) == code
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["name"] == "sft"
