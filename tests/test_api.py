import json
import subprocess
import sys
from pathlib import Path

import pytest
from tiny_models import RIGHT, WRONG

import rtlgym
from rtlgym.runs.folder import Run


@pytest.mark.parametrize(
    "first", ["import rtlgym.audit.usability", "import rtlgym; rtlgym.audit", "import rtlgym.audit"]
)
def test_audit_is_the_function_whichever_is_imported_first(first):
    code = (
        f"{first}; from rtlgym.audit import usability; from rtlgym import *; import rtlgym, sys\n"
        "assert audit is rtlgym.audit is rtlgym.api.audit and not {'torch', 'tinker', 'fastapi'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_audit_gives_the_commands_lines(cli, inverters):
    lines = list(map(json.loads, cli("audit", inverters, "--id", "p1", "--json").stdout.splitlines()))
    assert rtlgym.audit(Path(inverters), ids="p1") == rtlgym.audit(rtlgym.load_problems(inverters, ids=["p1"])) == lines
    assert lines[0]["usable"]


def test_evaluate_returns_the_summary_that_it_writes(inverters, tmp_path):
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"id": "p0", "completion": r}) for r in (RIGHT, WRONG)))
    summary = rtlgym.evaluate(inverters, answers=tmp_path / "a.jsonl", output=tmp_path / "score", id="p0")
    assert summary["pass@1"] == Run(tmp_path / "score").summary()["pass@1"] == 0.5


def test_train_returns_a_folder_that_evaluate_takes_as_a_model(inverters, tiny_llama, tmp_path):
    small = {"max_tokens": 2, "ids": ["p0", "p1"]}
    folder = rtlgym.train(
        "rl", inverters, model_name=tiny_llama, log_path=tmp_path / "rl", steps=1, test_size=0, **small
    )
    assert [row["step"] for row in Run(folder).metrics] == [1]
    assert "pass@1" in rtlgym.evaluate(inverters, model=folder, output=tmp_path / "score", **small)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [("ppo", {}, "unknown kind"), ("sft", {"stpes": 1}, "`stpes`: no such"), ("rl", {"steps": 0}, "at least 1")],
)
def test_a_wrong_setting_is_named_before_any_work(tmp_path, kind, settings, message):
    with pytest.raises(rtlgym.RtlgymError, match=message):
        rtlgym.train(kind, "generated", model_name="none", log_path=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()
