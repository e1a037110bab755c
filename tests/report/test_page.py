import json
import shutil
from pathlib import Path

import pytest
from tiny_models import RIGHT, WRONG, write_inverters

from rtlgym.report import page, refresh
from rtlgym.report.rollouts import choose_rollouts
from rtlgym.runs.folder import Run

MARKUP = '</script><img src=x onerror="document.title=1"><script>document.title=2</script><!--<script> <b>bold</b>'


@pytest.fixture
def training(tmp_path):
    return Path(shutil.copytree(Path(__file__).parents[1] / "runs" / "format-1", tmp_path / "training"))


@pytest.fixture
def evaluation(cli, tmp_path):
    problems = write_inverters(tmp_path / "problems.jsonl", 3, prompt=MARKUP, family=MARKUP)
    rows = [{"id": f"p{n}", "completion": text} for n, text in enumerate([RIGHT, WRONG, MARKUP])]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("eval", problems, "--answers", tmp_path / "answers.jsonl", "-o", tmp_path / "<i>scored")
    return tmp_path / "<i>scored"


@pytest.mark.slow
def test_runs_are_shown_side_by_side_and_a_cause_leads_to_its_waveform(cli, open_report, training, evaluation):
    assert cli("report", training, evaluation).returncode == 0
    report = open_report(training)
    assert len(report.get_by_label("Reward", exact=True).locator("polyline").get_attribute("points").split()) == 2
    heads, cells = (report.locator(f"#evaluations > table {tag}").all_inner_texts() for tag in ("th", "td"))
    shown = dict(zip(heads[::-1], cells[::-1], strict=False))
    assert (shown["protocol"], shown["repaired"]) == ("rtlgym", "0") and "33.3%" in shown["pass@1 (95% interval)"]
    report.locator("#causes tr", has_text="wrong logic").locator("button").last.click()
    assert report.inner_text("#note") == "1 found"
    assert "assign y = a;" in report.inner_text("#detail")
    assert "y expected" in report.text_content(".waveform")
    assert report.locator(".waveform .wrong").count() >= 2


@pytest.mark.slow
def test_markup_stays_text(open_report, evaluation):
    report = open_report(evaluation)
    report.get_by_placeholder("Problem id").fill("p2")
    assert report.locator("#detail pre").all_text_contents().count(MARKUP) == 2
    assert report.locator("img, b, i").count() == 0
    assert report.title() == "<i>scored · rtlgym"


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
    assert 90_000 < len(json.dumps(chosen, separators=(",", ":")).replace("<", r"\u003c")) < 101_000
