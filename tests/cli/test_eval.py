import json
import subprocess
import sys

from tiny_models import RIGHT

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from rtlgym.cli import main; main()"


def without_torch(*args):
    return subprocess.run([sys.executable, "-c", WITHOUT_TORCH, *map(str, args)], capture_output=True, text=True)


def test_answers_are_scored_without_the_train_extra(inverters, tmp_path):
    (tmp_path / "answers.jsonl").write_text(json.dumps({"id": "p3", "completion": RIGHT}))
    result = without_torch("eval", inverters, "--answers", tmp_path / "answers.jsonl", "-o", tmp_path, "--json")
    assert json.loads(result.stdout) == json.loads((tmp_path / "summary.json").read_text())
    assert json.loads(result.stdout)["pass@1"] == 1 / 12


def test_a_model_without_the_train_extra_gets_the_way_to_install_it(inverters, tmp_path):
    result = without_torch("eval", inverters, "--model", "some/model", "-o", tmp_path)
    assert result.returncode == 2
    assert "pip install '.[train]'" in result.stderr


def test_eval_needs_a_model_or_answers(cli, inverters, tmp_path):
    result = cli("eval", inverters, "-o", tmp_path)
    assert (result.returncode, result.stderr) == (2, "rtlgym: give one of --model and --answers\n")


def test_a_summary_says_its_protocol_and_repairs_and_the_two_are_never_mixed(cli, data, tmp_path):
    problems = data / "verilog-eval" / "dataset_spec-to-rtl"
    (tmp_path / "build" / "Prob001_zero").mkdir(parents=True)
    design = "module TopModule(output zero); assign zero = 0; endmodule"
    (tmp_path / "build" / "Prob001_zero" / "Prob001_zero_sample01.sv").write_text(design)
    command = ["eval", problems, "--answers", tmp_path / "build", "--id", "Prob001_zero", "--id", "Prob082*"]
    assert "Protocol: rtlgym; 2 of 2 problems are repaired" in cli(*command, "-o", tmp_path / "a").stdout
    summary = json.loads(cli(*command, "-o", tmp_path / "b", "--protocol", "official", "--json").stdout)
    assert (summary["protocol"], summary["repaired"], summary["pass@1"]) == ("official", 2, 0.5)
    assert "protocol was" in cli(*command, "-o", tmp_path / "a", "--protocol", "official").stderr
    assert "protocol differs: rtlgym in A; official in B" in cli("compare", tmp_path / "a", tmp_path / "b").stderr
