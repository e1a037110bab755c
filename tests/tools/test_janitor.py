import os
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from rtlgym.tools import janitor
from rtlgym.tools.sandbox import sandbox_fault

# The sleeping programs use no CPU time, so the kernel's caps would never end them.
BUSY = """
import sys
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import Sandbox
with Sandbox(sys.argv[1]).job() as job:
    job.run(["sh", "-c", "(sleep 100 & sleep 100 & touch ready; wait) & wait"], Limits())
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
