import json
import re
from collections import Counter

from rtlgym.report import page, refresh, write_report
from rtlgym.report.curves import curves_of
from rtlgym.report.rollouts import choose_rollouts
from rtlgym.runs.folder import Run


def test_a_folder_that_is_no_run_is_named(cli, tmp_path):
    result = cli("report", tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "is not a run folder" in result.stderr


def test_a_run_in_progress_is_refreshed_now_and_then(training, monkeypatch):
    refresh(Run(training))
    assert not (training / "report.html").exists()
    later = page.time.monotonic() + 60
    monkeypatch.setattr(page.time, "monotonic", lambda: later)
    refresh(Run(training))
    assert "groups_with_signal" in (training / "report.html").read_text()


def test_many_rollouts_are_all_counted_and_a_rare_cause_is_among_those_shown():
    common = {"status": "passed", "stop_reason": "finished", "completion": "<" * 100, "prompt": "long " * 200}
    rows = [common | {"id": f"p{n // 8}"} for n in range(5000)]
    rows[4321] |= {"status": "rejected"}
    chosen = choose_rollouts(rows, budget=100_000)
    assert chosen["causes"] == [("passed", 4999), ("rejected", 1)]
    assert "rejected" in {rollout["cause"] for rollout in chosen["rollouts"]}
    assert {rollout["id"] for rollout in chosen["rollouts"]} == set(dict(chosen["prompts"]))
    assert sorted([*chosen.pop("left_out"), *dict(chosen["prompts"])]) == sorted({row["id"] for row in rows})
    assert 90_000 < len(json.dumps(chosen, separators=(",", ":")).replace("<", r"\u003c")) < 101_000


def test_a_sample_keeps_groups_whole():
    rows = [{"id": "p", "step": n // 32, "group": n // 8 % 4, "status": "passed"} for n in range(8000)]
    sizes = Counter((row["step"], row["group"]) for row in choose_rollouts(rows, budget=50_000)["rollouts"])
    assert 50 < len(sizes) < 100 and sum(size < 8 for size in sizes.values()) <= 3


def test_a_sample_of_an_evaluation_has_every_problem():
    chosen = choose_rollouts([{"id": f"p{n % 200}", "status": "passed"} for n in range(4000)], budget=20_000)
    assert len(chosen["rollouts"]) < 400 and chosen["left_out"] == []


def test_a_very_long_curve_is_averaged_and_says_over_which_steps():
    points = curves_of([{"step": step, "loss": step} for step in range(1, 8002)])["loss"]
    assert (points[0], points[-1]) == ([3, 2, 1], [8001, 8000, 7999])


def test_every_run_in_a_recipe_gets_a_report_and_no_link_is_dead(recipe):
    def links(folder):
        return re.findall(r'<a href="(.*?)"', (folder / "report.html").read_text())

    for report in recipe.rglob("report.html"):
        report.unlink()
    write_report([recipe / "rl"])
    assert links(recipe / "rl") == []
    refresh(Run(recipe), force=True)
    assert links(recipe / "sft.eval") == [f"../{name}report.html" for name in ("", "sft/", "rl/", "rl.eval/")]
    assert all((recipe / link).is_file() for link in links(recipe)) and len(links(recipe)) == 4
