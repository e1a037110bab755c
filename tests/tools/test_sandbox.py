"""What a confined program can and cannot do, under each sandbox that works on this machine."""

import os
import socket
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from rtlgym.errors import InputError, SetupError
from rtlgym.tools import sandbox as sandbox_module
from rtlgym.tools.limits import MIB, Limits
from rtlgym.tools.sandbox import Sandbox, Step, choose_sandbox, sandbox_fault

PYTHON = Path(sys.executable).resolve()
SMALL = Limits(cpu_seconds=0.5, memory_bytes=128 * MIB, output_bytes=MIB, disk_bytes=4 * MIB, processes=16)


@pytest.fixture(params=["bubblewrap", "landlock"])
def job(request):
    if fault := sandbox_fault(request.param):
        pytest.skip(f"{request.param} does not work here: {fault}")
    with Sandbox(request.param).job([PYTHON, Path(sys.base_prefix, "lib")], ("job", "src")) as job:
        yield job
    assert not job.root.exists()


def shell(job, script, limits=SMALL):
    return job.run(["sh", "-c", script], limits)


def python(job, code):
    return job.run([str(PYTHON), "-I", "-S", "-c", code], Limits())


def test_a_program_works_in_its_own_folders(job):
    job.write("src", {"deep/in.txt": "héllo"})
    assert shell(job, f"cat {job.inside('src/deep/in.txt')} > out.txt").ok
    assert job.read("job/out.txt").decode() == "héllo"


def test_programs_in_turn_have_their_own_output_and_caps_and_stop_at_a_failure(job):
    def run(*scripts):
        outcomes = job.run_in_turn([Step(["sh", "-c", script], limits) for script, limits in scripts])
        return [(outcome.code, outcome.output[:8], outcome.exceeded) for outcome in outcomes]

    assert run(("printf one", SMALL), ("printf two; exit 3", SMALL), ("printf no", SMALL)) == [
        (0, "one", None),
        (3, "two", None),
    ]
    much = "yes | head -c 3000000"
    assert [exceeded for _, _, exceeded in run((much, Limits()), (much, SMALL))] == [None, "1 MB of output"]
    assert [exceeded for _, _, exceeded in run((much, SMALL), (much, Limits()))] == ["1 MB of output"]
    with pytest.raises(SetupError, match="cannot launch nothing"):
        job.run_in_turn([Step(["true"], SMALL), Step(["nothing"], SMALL)])


def test_files_outside_cannot_be_read_or_changed(job, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("canary")
    before = secret.stat()
    outcome = shell(
        job, f"cat {secret}; echo x > {secret}; chmod 0 {secret}; touch {secret} {tmp_path}/new; rm {secret}"
    )
    assert "canary" not in outcome.output
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]
    assert (secret.stat().st_mode, secret.stat().st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


def test_the_environment_is_scrubbed(job, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "canary")
    outcome = shell(job, f"env; cat /proc/{os.getpid()}/environ")
    assert "PATH=" in outcome.output
    assert "canary" not in outcome.output


def test_a_server_of_ours_cannot_be_reached(job):
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = python(job, f"import socket; socket.create_connection({server.getsockname()}, 5)")
    assert "Error" in outcome.output.splitlines()[-1]
    assert python(job, "import asyncio; asyncio.run(asyncio.sleep(0))").ok


def test_our_process_cannot_be_signalled(job):
    assert not python(job, f"import os; os.kill({os.getpid()}, 0)").ok


@pytest.mark.parametrize(
    ("script", "cap"),
    [
        ("while :; do :; done", "CPU time"),
        ("while :; do sh -c 'i=0; while [ $i -lt 9999 ]; do i=$((i+1)); done'; done", "CPU time"),
        ("yes", "output"),
        ("exec yes > big", "files"),
        ("for i in 1 2 3 4 5 6; do head -c 1000000 /dev/zero > $i; done; sleep 50", "files"),
        ("for i in $(seq 20); do sleep 50 & done; wait", "processes"),
    ],
)
def test_a_program_ends_at_its_cap(job, script, cap):
    assert cap in shell(job, script).exceeded


def test_memory_is_capped(job):
    assert "MemoryError" in job.run([str(PYTHON), "-I", "-S", "-c", "bytearray(2**29)"], SMALL).output


def test_no_process_is_left_behind(job):
    mark = f"9{uuid.uuid4().int % 10**6}"
    assert shell(job, f"setsid sleep {mark} & sleep {mark} > /dev/null 2>&1 & sleep 0.1").ok
    left = [process for process in psutil.process_iter(["cmdline"]) if mark in (process.info["cmdline"] or ())]
    psutil.wait_procs(left, timeout=5)
    assert not [process for process in left if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


def test_links_and_pipes_that_a_program_leaves_are_not_followed(job, tmp_path):
    (tmp_path / "secret").write_text("canary")
    assert shell(job, f"ln -s {tmp_path}/secret link && ln -s {tmp_path} folder && mkfifo pipe").ok
    assert [job.read(f"job/{name}") for name in ("link", "folder/secret", "pipe")] == [None] * 3
    for name in ("link", "folder/new", "../../new"):
        with pytest.raises(InputError):
            job.write("job", {name: ""})


def test_a_failed_launch_is_our_fault(job):
    with pytest.raises(SetupError, match="no-such-program"):
        job.run(["no-such-program"], SMALL)


def test_landlock_stands_in_where_bubblewrap_fails_and_nothing_runs_unconfined_unasked(monkeypatch):
    monkeypatch.delenv("RTLGYM_SANDBOX", raising=False)
    monkeypatch.setattr(sandbox_module, "sandbox_fault", {"bubblewrap": "no user namespaces"}.get)
    assert choose_sandbox().name == "landlock"
    monkeypatch.setattr(sandbox_module, "sandbox_fault", lambda name: "broken")
    with pytest.raises(SetupError, match="--sandbox none"):
        choose_sandbox()
    assert choose_sandbox("none").name == "none"
