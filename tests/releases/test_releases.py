"""What users wrote against a release keeps working. The files beside this one never change."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from rtlgym.cli import app

HERE = Path(__file__).parent
FLAGS = json.loads((HERE / "flags_0_1.json").read_text())


def test_a_program_of_the_first_release_runs(tmp_path):
    done = subprocess.run([sys.executable, HERE / "program_0_1.py", tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "ok\n"), done.stderr


def test_a_script_of_the_first_release_runs_and_opens_its_run_folders(tmp_path):
    for name in ("format-1", "format-1-eval"):
        shutil.copytree(HERE.parent / "runs" / name, tmp_path / "stored" / name)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-x", HERE / "commands_0_1.sh"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags_and_their_defaults(name):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    defaults = {flag: option.default for option in command.params for flag in option.opts}
    assert defaults.keys() >= FLAGS[name].keys()
    given = {flag: default for flag, default in FLAGS[name].items() if default is not None}
    assert {flag: json.loads(json.dumps(defaults[flag], default=str)) for flag in given} == given
