"""A power cut keeps only what was flushed, so nothing may point to what has not been."""

import errno
import os
from pathlib import Path

import pytest

from rtlgym.evaluation.evaluate import evaluate_answers
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.runs.folder import Run, claim
from rtlgym.tools.atomic_folder import atomic_folder
from rtlgym.tools.install import install_once


class Device:
    """What a power cut would leave: each file's bytes and each folder's names, as they were when last flushed."""

    def __init__(self, root):
        self.root, self.flushed, self.flushes = root, {}, 0

    def fsync(self, descriptor):
        path = Path(f"/proc/self/fd/{descriptor}").readlink()
        names = path.is_dir() and {entry.name: entry.stat().st_ino for entry in path.iterdir()}
        self.flushed[path.stat().st_ino] = names if path.is_dir() else path.read_bytes()
        self.flushes += 1

    def holds(self, path):
        content = self.flushed.get(self.root.stat().st_ino)
        for name in path.relative_to(self.root).parts:
            content = self.flushed.get((content or {}).get(name))
        return content == path.read_bytes()


@pytest.fixture
def device(tmp_path, monkeypatch):
    """It fails the test if a row, a summary or a removal comes too early. The system may write any of them at once."""
    device, append, replace, rename = Device(tmp_path.resolve()), Path.open, Path.replace, Path.rename

    def all_else_is_held(folder, *but):
        files = [file for file in folder.rglob("[!.]*") if file.is_file() and file.name not in but]
        assert files and [file for file in files if not device.holds(file)] == []

    def opening(path, mode="r", *args, **kwargs):
        if path.name == "checkpoints.jsonl" and mode == "a":
            all_else_is_held(path.parent)
        return append(path, mode, *args, **kwargs)

    def replacing(draft, path):
        assert device.flushed.get(draft.stat().st_ino) == draft.read_bytes()
        if path.name == "summary.json":
            all_else_is_held(path.parent)
        return replace(draft, path)

    def renaming(checkpoint, path):
        all_else_is_held(checkpoint.parents[1])
        return rename(checkpoint, path)

    monkeypatch.setattr(os, "fsync", device.fsync)
    for name, function in (("open", opening), ("replace", replacing), ("rename", renaming)):
        monkeypatch.setattr(Path, name, function)
    return device


def test_a_checkpoint_and_the_logs_are_on_the_device_before_its_row_and_before_an_older_one_goes(device):
    with claim(device.root / "new" / "run", "rl", {}, {}) as run:
        for step in (1, 2):
            for log in (run.metrics, run.rollouts, run.held_out):
                log.append([{"step": step}])
            folder = run.path / "checkpoints" / f"checkpoint-{step}"
            (folder / "ref").mkdir(parents=True)
            (folder / "ref" / "weights").write_text(f"of step {step}")
            run.add_checkpoint(step, folder)
            assert device.holds(run.checkpoints.path)
            run.limit_checkpoints(1)
        assert [checkpoint.step for checkpoint in run.kept_checkpoints()] == [2]


def test_an_evaluation_is_on_the_device_before_its_summary_and_flushes_no_more_for_more_answers(
    device, inverters, grader
):
    flushes = []
    for count in (1, 6):
        answers, run = device.root / "answers.jsonl", Run(device.root / str(count))
        answers.write_text('{"id": "p1", "completion": ""}\n' * count)
        device.flushes = 0
        evaluate_answers(answers, EvalSettings(problems=str(inverters)), run.path, grader)
        assert device.holds(run.summary_path) and len(list(run.rollouts)) == count
        flushes.append(device.flushes)
    assert flushes[0] == flushes[1]


def test_zeros_in_place_of_unflushed_rows_are_dropped_for_good_on_resuming(device):
    with claim(device.root / "run", "rl", {}, {}) as run:
        run.metrics.append([{"step": 1}])
        (run.path / "checkpoint").mkdir()
        run.add_checkpoint(1, run.path / "checkpoint")
        for log in (run.metrics, run.rollouts, run.checkpoints):
            with log.path.open("ab") as file:
                file.write(b'{"st' + bytes(4096) + b'p": 7}\n{"step": 8}\n')
        assert run.rewind().step == 1
        assert list(run.metrics) == [{"step": 1}]
        assert device.flushed[run.rollouts.path.stat().st_ino] == b""


def test_a_device_that_fails_stops_the_summary_and_one_that_cannot_flush_does_not(tmp_path, monkeypatch):
    def fsync(descriptor):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)
    run, code = Run(tmp_path), errno.EIO
    with pytest.raises(OSError, match="Input/output"):
        run.write_summary({})
    assert run.summary() is None
    code = errno.EINVAL
    run.write_summary({})
    assert run.summary() == {}


def write_weights(folder):
    (folder / "inner").mkdir(parents=True)
    (folder / "inner" / "weights").write_text("numbers")


def test_an_exported_folder_and_an_installed_tool_are_whole_on_the_device(tmp_path, monkeypatch):
    device = Device(tmp_path.resolve())
    monkeypatch.setattr(os, "fsync", device.fsync)
    with atomic_folder(device.root / "model") as draft:
        write_weights(draft)
    assert device.holds(device.root / "model/inner/weights")
    monkeypatch.setenv("RTLGYM_CACHE", str(tmp_path))
    device.root = install_once("tool", [], write_weights)
    assert device.holds(device.root / "inner/weights") and not device.holds(device.root / ".complete")
