import json
import os

import pytest

from rtlgym.errors import InputError
from rtlgym.runs.folder import Run, claim


def start(path, settings, kind="rl", iverilog="13.0", **options):
    with claim(path, kind, settings, {"iverilog": iverilog}, **options) as run:
        run.metrics.append([{"step": 1}])
        return run


def test_the_config_records_settings_versions_and_format(tmp_path):
    config = start(tmp_path / "a" / "b", {"ids": ("x",)}).config()
    assert (config["format_version"], config["kind"], config["settings"]) == (1, "rl", {"ids": ["x"]})
    assert config["versions"]["iverilog"] == "13.0"
    assert "rtlgym" in config["versions"]


def test_other_settings_are_refused_by_name_and_change_nothing(tmp_path):
    run = start(tmp_path, {"seed": 0, "rate": 0.1})
    with pytest.raises(InputError, match=r"rate was 0\.1 and is now 0\.2"):
        start(tmp_path, {"seed": 0, "rate": 0.2})
    with pytest.raises(InputError, match="another kind"):
        start(tmp_path, {"seed": 0, "rate": 0.1}, kind="sft")
    assert run.config()["settings"] == {"seed": 0, "rate": 0.1}
    assert list(run.metrics) == [{"step": 1}]


@pytest.mark.parametrize(("default", "other"), [(1.0, 0.9), (None, False), ("rtlgym", "official"), ((), ("x",))])
def test_a_setting_that_is_newer_than_the_run_must_have_its_default(tmp_path, default, other):
    start(tmp_path, {"seed": 0})
    with pytest.raises(InputError, match=r"new was .* and is now"):
        start(tmp_path, {"seed": 0, "new": other}, defaults={"new": default})
    assert "new" in start(tmp_path, {"seed": 0, "new": default}, defaults={"new": default}).config()["settings"]


def test_resuming_under_another_simulator_version_is_said_once_and_recorded(tmp_path, capsys):
    run = start(tmp_path, {})
    run.add_checkpoint(1, tmp_path)
    for _ in range(2):
        start(tmp_path, {}, iverilog="14.0")
    assert capsys.readouterr().err.count("iverilog was 13.0 and is now 14.0") == 1
    assert run.config()["versions"]["iverilog"] == "13.0"
    assert run.config()["version_changes"] == [{"after_step": 1, "versions": {"iverilog": "14.0"}}]


def test_a_run_that_failed_before_any_result_does_not_block_other_settings(tmp_path):
    with claim(tmp_path, "rl", {"batch_size": 64}, {}):
        pass
    assert start(tmp_path, {"batch_size": 4}).config()["settings"] == {"batch_size": 4}


def test_a_folder_takes_one_writer_at_a_time(tmp_path):
    with claim(tmp_path, "rl", {}, {}), pytest.raises(InputError, match="another process"):
        start(tmp_path, {})
    assert start(tmp_path, {}).has_results()


@pytest.mark.parametrize("name", ["config.json", "metrics.jsonl"])
def test_the_files_of_another_program_are_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}\n')
    with pytest.raises(InputError, match="is no run folder"):
        start(tmp_path, {})
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"mine": 1}\n']


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"format_version": 2, "kind": "rl", "settings": {}}))
    with pytest.raises(InputError, match="newer rtlgym"):
        Run(tmp_path).config()


def test_rewinding_drops_what_came_after_the_last_whole_checkpoint(tmp_path):
    run = Run(tmp_path)
    for log in (run.metrics, run.rollouts):
        log.append({"step": step} for step in (1, 2, 3, 4))
    (tmp_path / "whole").mkdir()
    run.add_checkpoint(2, tmp_path / "whole")
    run.add_checkpoint(3, tmp_path / "deleted")
    with pytest.raises(InputError, match="deleted, is gone"):
        run.rewind()
    assert len(list(run.metrics)) == 4
    run.checkpoints.keep_while(lambda row: row["step"] == 2)
    assert run.rewind().path == tmp_path / "whole"
    assert list(run.metrics) == list(run.rollouts) == [{"step": 1}, {"step": 2}]


def test_a_setting_that_an_early_run_lacks_must_stay_off(tmp_path):
    with claim(tmp_path, "recipe", {"sft.steps": 1}, {}) as run:
        run.write_summary({})
    for new in ({"also": ["x"]}, {"sft.load_in_4bit": True}):
        with (
            pytest.raises(InputError, match="was null and is now"),
            claim(tmp_path, "recipe", {"sft.steps": 1} | new, {}),
        ):
            pass
    with claim(tmp_path, "recipe", {"sft.steps": 1, "also": [], "sft.load_in_4bit": False}, {}) as run:
        assert run.config()["settings"]["also"] == []


def with_checkpoints(path, steps):
    run = Run(path)
    for step in steps:
        (folder := path / "checkpoints" / f"checkpoint-{step}").mkdir(parents=True)
        (folder / "weights").touch()
        run.add_checkpoint(step, folder, cpu_seconds=1)
    return run


@pytest.mark.parametrize(
    ("count", "chosen", "left"),
    [(None, None, [1, 2, 3, 4]), (9, None, [1, 2, 3, 4]), (2, None, [3, 4]), (1, 1, [2, 4])],
)
def test_a_limit_keeps_the_newest_checkpoints_and_the_chosen_one(tmp_path, count, chosen, left):
    run = with_checkpoints(tmp_path, (1, 2, 3, 4))
    run.limit_checkpoints(count, chosen and run.kept_checkpoints()[chosen])
    assert sorted(path.name for path in (tmp_path / "checkpoints").iterdir()) == [f"checkpoint-{n}" for n in left]
    assert (run.rewind().step, run.cpu_seconds()) == (4, 4)


def test_a_removal_that_was_cut_short_leaves_no_checkpoint_and_is_finished_later(tmp_path, monkeypatch):
    run = with_checkpoints(tmp_path, (1, 2))
    with monkeypatch.context() as patch:
        patch.setattr("shutil.rmtree", lambda *args, **kwargs: None)
        run.limit_checkpoints(1)
    assert [checkpoint.step for checkpoint in run.kept_checkpoints()] == [2]
    run.limit_checkpoints(1)
    assert [path.name for path in (tmp_path / "checkpoints").iterdir()] == ["checkpoint-2"]


def test_a_limit_removes_a_save_that_was_cut_short_and_no_folder_of_the_users(tmp_path):
    run = with_checkpoints(tmp_path, (1,))
    for name in ("checkpoint-2", "checkpoint-1-best", "checkpoint-500"):
        (tmp_path / "checkpoints" / name).mkdir()
    os.utime(tmp_path / "checkpoints" / "checkpoint-500", (0, 0))
    run.limit_checkpoints(1)
    left = {path.name for path in (tmp_path / "checkpoints").iterdir()}
    assert left == {"checkpoint-1", "checkpoint-1-best", "checkpoint-500"}


def test_a_limit_follows_no_link_and_stays_inside_the_run(tmp_path):
    other, run, linked = with_checkpoints(tmp_path / "other", (1, 2)), Run(tmp_path / "run"), Run(tmp_path / "linked")
    (run.path / "checkpoints").mkdir(parents=True)
    (run.path / "checkpoints/checkpoint-1").symlink_to(other.path / "checkpoints/checkpoint-1")
    (run.path / "checkpoints/.checkpoint-0.removed").symlink_to(other.path)
    paths = ("checkpoints/checkpoint-1", "../other/checkpoints/checkpoint-2")
    run.checkpoints.append({"step": step, "path": path} for step, path in enumerate(paths, 1))
    with_checkpoints(run.path, (3,)).limit_checkpoints(1)
    linked.path.mkdir()
    (linked.path / "checkpoints").symlink_to(other.path / "checkpoints")
    linked.checkpoints.append(other.checkpoints)
    linked.limit_checkpoints(1)
    assert len(run.kept_checkpoints()) == 3
    assert len(list(other.path.glob("checkpoints/*/weights"))) == 2
