"""Which problems a stage holds out, and what a stored run keeps."""

import json
from dataclasses import replace

import pytest
from tiny_models import INVERTER

from rtlgym import load_problems
from rtlgym.errors import InputError
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.pipeline.recipe import Recipe
from rtlgym.pipeline.run import run_recipe
from rtlgym.runs.folder import Run
from rtlgym.runs.settings import fingerprint
from rtlgym.training import plan
from rtlgym.training.settings import RlSettings, SftSettings
from rtlgym.training.stage import train

USUAL = {"steps": 1, "max_tokens": 1, "eval_every": 0}


@pytest.fixture(scope="module")
def designs(tmp_path_factory):
    """Ten problems that share no design, so any one may be held out."""
    rows = [
        {"id": f"p{n}", "prompt": f"{'one ' * n}top(a,y)", "reference": INVERTER.replace("~a", "~a" + " & ~a" * n)}
        for n in range(10)
    ]
    path = tmp_path_factory.mktemp("designs") / "designs.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def problem_set(run):
    return run.config()["settings"]["problem_set"]


def as_first_release(folder):
    newer = ("split_seed", "first_release_audit")
    for file in folder.rglob("config.json"):
        config = json.loads(file.read_text())
        config["settings"] = {key: value for key, value in config["settings"].items() if not key.endswith(newer)}
        file.write_text(json.dumps(config))


def test_the_split_does_not_depend_on_the_seed(tiny_llama, designs, tmp_path, grader):
    runs = [
        train(tiny_llama, SftSettings(problems=designs, seed=n, **USUAL), tmp_path / str(n), grader) for n in (0, 2)
    ]
    assert problem_set(runs[0]) == problem_set(runs[1])


def test_a_stored_run_keeps_the_split_of_its_seed(tiny_llama, designs, tmp_path, grader):
    settings = SftSettings(problems=designs, seed=2, **USUAL)
    before = problem_set(train(tiny_llama, replace(settings, split_seed=2), tmp_path / "old", grader))
    assert before != problem_set(train(tiny_llama, settings, tmp_path / "new", grader))
    as_first_release(tmp_path / "old")
    for steps in (2, 3):
        run = train(tiny_llama, replace(settings, steps=steps), tmp_path / "old", grader)
        assert (problem_set(run), run.last_checkpoint().step) == (before, steps)
    with pytest.raises(InputError, match="problem_set"):
        train(tiny_llama, replace(settings, split_seed=0), tmp_path / "old", grader)


@pytest.mark.slow
def test_a_stored_recipe_keeps_it_also_for_a_stage_that_has_not_begun(tiny_llama, designs, tmp_path, grader):
    def recipe(**more):
        stage = SftSettings(problems=designs, seed=2, **USUAL, **more)
        return Recipe(tiny_llama, EvalSettings(problems=designs, ids=("p0",), max_tokens=1), {"a": stage, "b": stage})

    run = run_recipe(recipe(split_seed=2), tmp_path, grader)
    as_first_release(tmp_path)
    run.summary_path.unlink()
    for name in ("b", "b.eval"):
        (tmp_path / name).rename(tmp_path / f".{name}")
    for _ in range(2):
        run_recipe(recipe(), tmp_path, grader)
    assert problem_set(Run(tmp_path / "b")) == problem_set(Run(tmp_path / "a"))


@pytest.mark.parametrize("dropped", [0, 1])
def test_a_run_of_the_first_release_keeps_problems_that_todays_audit_drops(
    tiny_llama, designs, tmp_path, grader, monkeypatch, dropped
):
    fine, disputed, other = load_problems(designs)[:3]
    problems = [fine, disputed, replace(other, reference={"design.sv": "module"})][: 2 + dropped]
    monkeypatch.setattr(plan, "load_problems", lambda *_, **filters: problems)
    settings = SftSettings(problems=designs, **USUAL)
    run = train(tiny_llama, settings, tmp_path / "old", grader)
    as_first_release(run.path)
    problems[1] = replace(disputed, prompt_fault="It asks for a buffer.")
    for steps in (2, 3):
        assert train(tiny_llama, replace(settings, steps=steps), run.path, grader).last_checkpoint().step == steps
    assert problem_set(train(tiny_llama, settings, tmp_path / "new", grader)) != problem_set(run)


def test_no_source_of_a_mix_and_no_replay_trains_on_a_design_that_another_holds_out(designs, tmp_path, grader):
    settings = RlSettings(problems=designs)
    [held] = plan.split_problems(plan.read_problems(settings), settings, grader).test
    copies = tmp_path / "copies.jsonl"
    rows = [
        {"id": "copy", "reference": held.reference["design.sv"]},
        {"id": held.id, "reference": INVERTER.replace("~a", "a")},
    ]
    copies.write_text("".join(json.dumps(row | {"prompt": f"{row['id']} top(a,y)"}) + "\n" for row in rows))
    settings = RlSettings(problems=(designs, str(copies)), replay=(str(copies),))
    mixed = plan.split_problems(plan.read_problems(settings), settings, grader, plan.read_replay(settings))
    assert mixed.test == [held]
    assert [p.prompt for p in (*mixed.mix.sources[1].problems, *mixed.replay.problems)] == [f"{held.id} top(a,y)"] * 2


def test_the_rank_of_an_existing_adapter_is_recorded_with_a_notice(tiny_llama, designs, tmp_path, grader, capsys):
    settings = SftSettings(problems=designs, **USUAL)
    first = train(tiny_llama, replace(settings, lora_rank=2), tmp_path / "first", grader)
    run = train(str(first.path), settings, tmp_path / "second", grader)
    config = run.config()
    assert config["settings"]["lora_rank"] == 2
    assert "its own rank, 2" in capsys.readouterr().err

    config["settings"]["lora_rank"] = 16  # As an earlier release recorded it.
    (run.path / "config.json").write_text(json.dumps(config))
    assert train(str(first.path), replace(settings, steps=2), run.path, grader).config()["settings"]["lora_rank"] == 2


def test_a_reply_whose_thought_never_closes_is_not_imitated(tmp_path, grader, capsys):
    replies = {"whole": f"<think>Invert.</think>{INVERTER}", "draft": f"<think>Perhaps {INVERTER}"}
    rows = [
        {"id": id, "prompt": f"{id} top(a,y)", "reference": INVERTER, "reply": text} for id, text in replies.items()
    ]
    path = tmp_path / "replies.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def planned(settings, **stored):
        return plan.split_problems(plan.read_problems(settings), settings, grader, plan.read_replay(settings), stored)

    sft = SftSettings(problems=str(path), test_size=0)
    rl = planned(RlSettings(problems=str(path), replay=(str(path),), test_size=0))
    assert [p.id for p in planned(sft).train] == [p.id for p in rl.replay.problems] == ["whole"]
    assert "Left out 1 of 2" in capsys.readouterr().err
    assert len(rl.train) == 2
    assert planned(sft, **planned(sft).fingerprints()).train == planned(sft).train
    assert len(planned(sft, problem_set=fingerprint(load_problems(str(path)))).train) == 2  # Of the first release.


def test_a_schedule_that_is_passed_to_trl_fixes_the_length_of_a_run():
    assert "steps" in SftSettings(problems="generated", trl=("max_grad_norm=1",)).free_on_resume
    assert "steps" not in SftSettings(problems="generated", trl=("lr-scheduler-type=polynomial",)).free_on_resume


@pytest.mark.parametrize(
    "flags",
    [{"replay_coef": 0.5}, {"vllm_url": ""}, {"vllm": True, "vllm_url": "http://127.0.0.1", "vllm_memory": 0.5}],
)
def test_a_flag_that_would_do_nothing_is_refused(flags):
    with pytest.raises(InputError, match=[*flags][-1].replace("_", "-")):
        RlSettings(problems="generated", **flags)
