"""Clusters and containers: CPU quotas, shared homes, `module load`, gVisor, and the user's own tools."""

import json
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from rtlgym.errors import SetupError
from rtlgym.tools import cores, harness_python, verilator, yosys
from rtlgym.tools.filesystems import is_network_folder
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import Sandbox, choose_sandbox, sandbox_fault


@pytest.mark.parametrize(
    ("groups", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/job/step", {"job/step/cpu.max": "max 100000", "job/cpu.max": "400000 100000"}, [4]),
        (
            "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            [0.5],
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_cpu_quotas_are_read_from_either_version_of_control_groups(tmp_path, groups, files, quotas):
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(cores.cpu_quotas(tmp_path)) == quotas


def test_a_quota_limits_the_cores_and_torchs_threads_unless_the_user_chose(monkeypatch):
    monkeypatch.setattr(cores, "cpu_quotas", lambda: [8, 2.5])
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 32)
    monkeypatch.setattr("os.environ", env := {})
    cores.tame_threads()
    assert (cores.usable_cores(), env["OMP_NUM_THREADS"]) == (3, "3") and "GOMP_SPINCOUNT" in env
    monkeypatch.setattr("os.environ", env := {"OMP_NUM_THREADS": "9", "OMP_WAIT_POLICY": "active"})
    cores.tame_threads()
    assert env == {"OMP_NUM_THREADS": "9", "OMP_WAIT_POLICY": "active"}


def test_the_nearest_mount_decides_whether_a_folder_is_shared(monkeypatch):
    kinds = {"/": "ext4", "/shared": "nfs4", "/shared/local": "tmpfs"}
    mounts = [SimpleNamespace(mountpoint=place, fstype=kind) for place, kind in kinds.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    found = [is_network_folder(Path(name)) for name in ("/shared/me/cache", "/shared/local/x", "/shared2")]
    assert found == [True, False, False]


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_users_program_finds_its_libraries_and_nothing_else_is_shown(sandbox, tmp_path, monkeypatch):
    if sandbox_fault(sandbox) or not shutil.which("cc"):
        pytest.skip("this needs the sandbox and a C compiler")
    for name in ("bin", "module/lib", "notes"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "notes/secret").write_text("secret")
    (tmp_path / "a.c").write_text("int answer(void) { return 42; }")
    (tmp_path / "b.c").write_text("int answer(void); int main(void) { return answer(); }")
    build = "cc -shared -fPIC a.c -o module/lib/libanswer.so && cc b.c -Lmodule/lib -lanswer -o bin/tool"
    subprocess.run(build, shell=True, cwd=tmp_path, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", f":.:{tmp_path}/notes:{tmp_path}/gone:{tmp_path}/module/lib")
    with Sandbox(sandbox).job([tmp_path / "bin"]) as job:
        assert job.run(["tool"], Limits()).code == 42
        assert not job.run(["cat", str(tmp_path / "notes/secret")], Limits()).ok
    with Sandbox(sandbox).job() as job:
        assert not job.run(["cat", str(tmp_path / "module/lib/libanswer.so")], Limits()).ok


def test_under_gvisor_the_refusal_names_the_cause_and_the_choices(monkeypatch):
    monkeypatch.delenv("RTLGYM_SANDBOX", raising=False)
    monkeypatch.setattr("rtlgym.tools.sandbox.sandbox_fault", lambda name: "Function not implemented")
    monkeypatch.setattr(platform, "uname", lambda: SimpleNamespace(release="4.19.0-gvisor", version=""))
    with pytest.raises(SetupError, match=r"runs under gVisor.*rtlgym serve.*--sandbox none"):
        choose_sandbox()


def test_grading_without_a_sandbox_is_never_silent(monkeypatch):
    monkeypatch.setenv("RTLGYM_SANDBOX", "none")
    said = subprocess.run(
        [sys.executable, "-c", "import rtlgym; rtlgym.Grader(); rtlgym.Grader()"], capture_output=True
    )
    assert said.stderr.count(b"unconfined") == 1


@pytest.mark.parametrize(
    ("setting", "find"),
    [
        ("YOSYS", yosys.yosys_prefix),
        ("VERILATOR", verilator.verilator_prefix),
        ("HARNESS_PYTHON", harness_python.python_prefix),
    ],
)
def test_a_setting_that_names_another_program_is_refused(setting, find, monkeypatch):
    monkeypatch.setenv(f"RTLGYM_{setting}", "/bin/sh")
    with pytest.raises(SetupError, match=f"RTLGYM_{setting} is /bin/sh"):
        find()


@pytest.mark.slow
def test_with_the_users_own_tools_nothing_is_installed(cli, tmp_path):
    from rtlgym.tools.programs import ICARUS, find

    (tmp_path / "a.v").write_text(design := "module top(input a, output y); assign y = ~a; endmodule")
    (tmp_path / "p.jsonl").write_text(json.dumps({"id": "p", "prompt": "Invert.", "reference": design}))
    env = {"RTLGYM_CACHE": tmp_path / "cache", "RTLGYM_CONDA_CHANNEL": (tmp_path / "none").as_uri()}
    env |= {"RTLGYM_YOSYS": yosys.yosys_prefix() / "bin", "RTLGYM_IVERILOG": find(ICARUS).path}
    env |= {"RTLGYM_VERILATOR": verilator.verilator_prefix() / "bin/verilator_bin"}
    result = cli("grade", "p.jsonl", "a.v", "--strict", "--lint", "--json", env=env, cwd=tmp_path)
    verdict = json.loads(result.stdout)
    assert (verdict["proof"]["result"], verdict["structure"]) == ("proved", {"flaws": []})
