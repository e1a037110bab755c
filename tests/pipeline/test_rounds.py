from collections import Counter

import pytest

from rtlgym.evaluation.settings import EvalSettings
from rtlgym.pipeline import rounds
from rtlgym.pipeline.recipe import Recipe
from rtlgym.pipeline.rounds import RoundsSettings, choose_validation
from rtlgym.pipeline.run import run_recipe
from rtlgym.problems.generate import generate
from rtlgym.problems.splits import design_families
from rtlgym.runs.folder import Run

SETTINGS = RoundsSettings(problems="generated:gates,mux", count=3, validation=4, samples=1, max_tokens=2, steps=1)


def test_validation_shares_no_design_with_what_is_trained_or_tested_on():
    trained, tested = (list(generate(60, 0, split, ["gates", "mux"])) for split in ("train", "test"))
    validation = choose_validation(RoundsSettings(problems="generated:gates,mux", validation=40), trained)
    assert len(validation) == 40
    for family in design_families([*trained, *tested, *validation]):
        assert len({problem in validation for problem in family}) == 1


def test_new_problems_come_from_where_the_model_fails(tmp_path):
    settings, validation = (
        RoundsSettings(problems="generated", count=200),
        list(generate(8, 0, "train", ["gates", "mux"])),
    )
    Run(tmp_path).rollouts.append({"id": problem.id, "passed": problem.family == "gates"} for problem in validation)
    counts = Counter(problem.family for problem in rounds._where_it_fails(settings, 1, validation, Run(tmp_path)))
    assert counts.total() == 200
    assert 0 < counts["gates"] < 25


@pytest.mark.parametrize(("scores", "best"), [([0.1, 0.5, 0.3], 1), ([0.5, 0.2, 0.3], 0)])
def test_the_best_round_is_kept_and_a_worse_one_is_not_built_on(
    tiny_model, tmp_path, grader, monkeypatch, scores, best
):
    evaluate, left = rounds.evaluate_policy, iter(scores)

    def with_scores(problems, policy, settings, folder, grader):
        summary = evaluate(problems, policy, settings, folder, grader)
        return {"pass@1": next(left)} if folder.suffix == ".validation" else summary

    monkeypatch.setattr(rounds, "evaluate_policy", with_scores)
    base, held_out = (
        tiny_model(max_position_embeddings=1024),
        EvalSettings(problems="generated:mux", count=2, max_tokens=2),
    )
    run = run_recipe(Recipe(base, held_out, {"rounds": SETTINGS}), tmp_path, grader)
    kept = str(tmp_path / "rounds" / "01.sft" / "checkpoints" / "checkpoint-1") if best else base
    assert Run(tmp_path / "rounds").summary() == {"validation": scores, "best_round": best}
    assert Run(tmp_path / "rounds" / "02.sft").config()["settings"]["model_name"] == kept
    assert Run(tmp_path / "rounds.eval").config()["settings"]["model"] == kept
    assert [str(tmp_path / row["path"]) for row in run.checkpoints] == [kept] * best
    steering = [row["id"] for log in tmp_path.glob("rounds/*/rollouts.jsonl") for row in Run(log.parent).rollouts]
    assert steering
    assert all("-train-" in id for id in steering)
