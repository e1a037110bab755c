import subprocess
import sys
from dataclasses import fields

import pytest
import typer

from rtlgym.cli.train import train
from rtlgym.runs.folder import Run
from rtlgym.training.settings import DistillSettings, RlSettings, SftSettings


@pytest.mark.slow
def test_flags_may_be_typed_with_underscores_and_under_cvdps_names(cli, tiny_llama, inverters, tmp_path):
    flags = "--batch_size 1 --group_size 2 --max_tokens 4096 --learning_rate 1e-4 --backend trl --id p1 --id p2"
    result = cli(
        "train",
        "rl",
        "--cvdp_jsonl_path",
        inverters,
        "--model_name",
        tiny_llama,
        "--log_path",
        tmp_path,
        *flags.split(),
    )
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "Warning" not in result.stderr
    assert [row["step"] for row in Run(tmp_path).metrics] == [1, 2]
    assert sorted(row["id"] for row in Run(tmp_path).rollouts) == ["p1", "p1", "p2", "p2"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--problems absent.jsonl", "absent.jsonl"),
        ("--problems broken.jsonl", "broken.jsonl, line 2"),
        ("--problems generated@0", "weight in generated@0 must be a finite number above 0"),
        ("--problems generated --problems absent.jsonl@2", "absent.jsonl"),
        ("--problems generated --backend tinker --full-finetune", "only LoRA"),
        ("--problems generated --id nope", "nope"),
        ("--problems generated --steps 1 --epochs 1", "not both"),
        ("--problems generated --learning-rate nan", "--learning-rate must be"),
        ("--problems generated --test-coef 0", "--test-coef"),
        ("--problems generated", "unknown model './nowhere'"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_folder(cli, tmp_path, flags, cause):
    (tmp_path / "broken.jsonl").write_text('{"id": "a", "prompt": "b"}\n{"id": \n')
    result = cli("train", "rl", "--model-name", "./nowhere", "--log-path", "run", *flags.split(), cwd=tmp_path)
    [message] = result.stderr.splitlines()
    assert result.returncode == 2
    assert cause in message
    assert not (tmp_path / "run").exists()


def test_the_command_line_imports_no_heavy_library():
    code = "import sys, rtlgym.cli; print(sorted({'torch', 'pydantic', 'transformers'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("kind", [SftSettings, RlSettings, DistillSettings])
def test_every_setting_has_a_flag(kind):
    flags = {flag.name for flag in typer.main.get_command(train).commands[kind.kind].params}
    assert flags >= {field.name for field in fields(kind)}
