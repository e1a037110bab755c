import os
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from rtlgym.tools import janitor
from rtlgym.tools.sandbox import sandbox_fault

# The sleeping programs use no CPU time, so the kernel's caps would never end them. Only root can empty `a` as it is.
BUSY = """
import sys
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import Sandbox
with Sandbox(sys.argv[1]).job() as job:
    job.run(["sh", "-c", "mkdir -p a/b; chmod 0 a; (sleep 100 & sleep 100 & touch ready; wait) & wait"], Limits())
"""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_kill_9_leaves_no_folder_and_no_process(sandbox, tmp_path):
    if fault := sandbox_fault(sandbox):
        pytest.skip(fault)
    with subprocess.Popen([sys.executable, "-c", BUSY, sandbox], env=os.environ | {"TMPDIR": str(tmp_path)}) as owner:
        eventually(lambda: any(tmp_path.glob("*/job/ready")))
        programs = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()
    assert len(programs) >= 3
    eventually(lambda: not any(tmp_path.iterdir()) and not any(map(alive, programs)))


def test_the_next_process_removes_an_abandoned_folder_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    abandoned, new, foreign = (tmp_path / name for name in ("rtlgym-job-a", "rtlgym-job-b", "rtlgym-notes"))
    with janitor.job_folder() as in_use:
        for folder in (abandoned, new, foreign):
            (folder / "job").mkdir(parents=True)
        for folder in (abandoned, foreign, in_use):
            os.utime(folder, (0, 0))
        janitor.remove_abandoned_folders()
        assert set(tmp_path.iterdir()) == {new, foreign, in_use}


def test_the_next_process_follows_no_link_and_spares_another_users_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "file").touch()
    link, abandoned = tmp_path / "rtlgym-job-a", tmp_path / "rtlgym-job-b"
    abandoned.mkdir()
    for path in (link, abandoned / "link"):
        path.symlink_to(tmp_path / "notes")
    for path in (link, abandoned):
        os.utime(path, (0, 0), follow_symlinks=False)
    with monkeypatch.context() as patch:
        patch.setattr(os, "getuid", lambda: abandoned.stat().st_uid + 1)
        janitor.remove_abandoned_folders()
    assert abandoned.exists()
    janitor.remove_abandoned_folders()
    assert not abandoned.exists() and (link / "file").exists()


def test_kill_9_just_after_a_folder_is_made_leaves_none(tmp_path):
    program = """
import os
from rtlgym.tools import janitor
mkdir = os.mkdir
os.mkdir = lambda *args: (mkdir(*args), print(args[0], flush=True), os.kill(os.getpid(), 9))
janitor.job_folder().__enter__()
"""
    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-B", "-c", program], env=env, capture_output=True, text=True)
    assert done.returncode == -9 and "rtlgym-job-" in done.stdout
    eventually(lambda: not any(tmp_path.iterdir()))


def test_kill_9_ends_a_module_of_our_own_and_removes_the_draft_of_a_folder(tmp_path):
    (tmp_path / "sleeper.py").write_text("import time; open('ready', 'w'); time.sleep(100)")
    program = """
from pathlib import Path
from rtlgym.tools.atomic_folder import atomic_folder
from rtlgym.tools.own_python import run_module
with atomic_folder(Path("out/model")):
    run_module(["sleeper"], 100)
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as owner:
        eventually((tmp_path / "ready").exists)
        [sleeper] = psutil.Process(owner.pid).children()
        assert any((tmp_path / "out").iterdir())
        owner.kill()
    eventually(lambda: not alive(sleeper) and not any((tmp_path / "out").iterdir()))
