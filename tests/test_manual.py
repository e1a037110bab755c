"""The manual builds, its links and flags are real, its outputs are true, and its commands run with a tiny model."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from chat_server import completion
from small_recipes import run_small
from tiny_models import INVERTER

from rtlgym import load_problems
from rtlgym.cli import app
from rtlgym.episodes.prompts import reference_reply

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
ELSEWHERE = re.compile(
    r"--backend tinker|--ray|hf:|cvdp-nonagentic|correctbench|rtlgym (run|serve|ask|describe)"
    r"|examples/plugins|threshold_vote"
)
"""These need a server, a download or a plug-in, or are recipes. Their own tests run them."""
SMALL = {
    "train": "--steps 1 --count 4 --max-tokens 2 --test-size 0",
    "eval": "--count 2 --max-tokens 2",
    "probe": "--groups 2 --max-tokens 2",
    "teach": "--count 2",
    "generate": "--count 6",
    "export-problems": "--count 2",
}


def blocks_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands_in(page):
    """Those of its code blocks. What is in brackets is optional."""
    text = re.sub(r"\\\n|\n +(?=\[--)", " ", "".join(blocks_in(page, "sh")))
    return [line for line in text.splitlines() if line.startswith("rtlgym ")]


def anchors_of(page):
    return {
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall("#+ (.*)", page.read_text())
    }


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_page_and_a_heading(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text()):
        target = PAGES[name].parent / (file or name)
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (file, anchor)


def test_mkdocs_builds_the_manual_in_strict_mode(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    result = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_first_page_lists_every_other():
    listed = re.findall(r"^- \[.*?\]\((.*?)\)", PAGES["index.md"].read_text(), re.MULTILINE)
    assert set(listed) == set(PAGES) - {"README.md", "index.md"}


def test_the_flag_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/generate_commands.py"))["reference"]()
    assert PAGES["commands.md"].read_text() == reference, "Run `python docs/generate_commands.py`."


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name == "README.md" else pytest.mark.slow)
        for name, page in PAGES.items()
        if blocks_in(page, "console")
    ],
)
def test_a_page_shows_what_its_commands_print(name, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for shown in "".join(blocks_in(PAGES[name], "console")).split("$ rtlgym ")[1:]:
        arguments, *lines = shown.splitlines()
        command = [sys.executable, "-m", "rtlgym", *shlex.split(arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        printed = [line.rstrip() for line in (result.stdout + result.stderr).splitlines()]
        assert [line for line in lines if line not in ("...", *printed)] == []


def test_every_flag_belongs_to_its_command():
    lines = [line for page in PAGES.values() for line in commands_in(page)]
    assert len(lines) > 40
    for line in lines:
        command, words = typer.main.get_command(app), line.split()[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = set(re.findall(r"(?<=[ \[])--?[a-z][\w-]*", line.partition(" #")[0]))
        assert flags <= {flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}, (
            line
        )


@pytest.fixture(scope="module")
def model(tiny_model):
    return tiny_model(max_position_embeddings=4096)


@pytest.fixture(scope="module")
def demo(model, inverters, tmp_path_factory):
    return run_small("demo", model, inverters, tmp_path_factory.mktemp("demo")).path


@pytest.fixture
def stand_ins(tmp_path, monkeypatch, model, inverters, data, chat_server):
    """A folder with the files that a reader would bring, and what to type for each placeholder."""
    monkeypatch.chdir(tmp_path)
    Path("verilog-eval-v2").mkdir()
    for file in (data / "verilog-eval" / "dataset_spec-to-rtl").glob("Prob035*"):
        Path("verilog-eval-v2", file.name).symlink_to(file)
    Path("counter.v").write_text(*load_problems("verilog-eval-v2")[0].reference.values())
    Path("rtllm").symlink_to(data / "rtllm")
    Path("my_rtl").mkdir()
    Path("my_rtl/top.v").write_text(f"// Inverts its one input, a, to give y.\n{INVERTER}\n")
    replies = {problem.prompt: reference_reply(problem) for problem in load_problems("generated", count=2)}
    chat_server.answer = lambda prompt: completion(replies.get(prompt, "No idea."))
    names = {"http://localhost:8000/v1": chat_server.url, "~/RTLLM/Control": "rtllm/Control/Counter/counter_12"}
    return names | {"ANSWERS": "answers.jsonl", "PROBLEMS": inverters, "rows.jsonl": inverters, "MODEL": model}


@pytest.mark.slow
@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize(
    "name", [name for name, page in PAGES.items() if not all(map(ELSEWHERE.search, commands_in(page)))]
)
def test_a_pages_commands_run_in_order(name, stand_ins, demo):
    for line in commands_in(PAGES[name]):
        if ELSEWHERE.search(line := re.sub(r" \[--[^]]*\]", "", line)):
            continue
        words = [stand_ins.get(word, word) for word in shlex.split(line, comments=True)[1:]]
        words = [stand_ins["MODEL"] if word.startswith(("Qwen/", "HuggingFaceTB/")) else word for word in words]
        for index, word in enumerate(words):
            if words[index - 1] in ("-o", "--log-path") or Path(word).exists():
                continue
            if word.startswith("runs/"):
                words[index] = str(demo / word.removeprefix("runs/demo/") if "demo" in word else demo / "rl")
            elif word in ("train.jsonl", "my_tasks.jsonl", "problems.jsonl"):
                words[index] = stand_ins["PROBLEMS"]
        if "answers.jsonl" in words:
            first = load_problems(words[1])[0]
            Path("answers.jsonl").write_text(json.dumps({"id": first.id, "completion": reference_reply(first)}))
        assert not app([*words, *SMALL.get(words[0], "").split()], standalone_mode=False), line


def test_the_python_example_runs(capsys):
    exec(blocks_in(PAGES["python.md"], "python")[0], {})
    assert capsys.readouterr().out.startswith("compile_error The top module must be named")


@pytest.mark.slow
def test_the_example_for_trls_own_trainer_takes_a_step(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app(["export-problems", "generated", "--count", "2", "--format", "trl", "-o", "train.jsonl"], standalone_mode=False)
    code = blocks_in(PAGES["other-trainers.md"], "python")[0]
    code = code.replace("HuggingFaceTB/SmolLM2-135M-Instruct", model)
    exec(code.replace("GRPOConfig(", "GRPOConfig(max_steps=1, max_completion_length=2, "), names := {})
    assert names["trainer"].state.log_history[-1]["step"] == 1
    assert any("rewards/rtlgym_staged/mean" in row for row in names["trainer"].state.log_history)
