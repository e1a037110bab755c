import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from rtlgym.tools.install import cache_folder, install_once
from rtlgym.tools.programs import ICARUS, find


@pytest.fixture
def doctor(cli, tmp_path):
    """`rtlgym doctor` with an empty cache and a channel that holds nothing."""

    def run(**env):
        bare = {"RTLGYM_CACHE": str(tmp_path / "cache"), "RTLGYM_CONDA_CHANNEL": (tmp_path / "none").as_uri()}
        result = cli("doctor", "--json", env={**bare, "PATH": str(tmp_path), "RTLGYM_IVERILOG": "", **env})
        return result.returncode, {row["name"]: row for row in map(json.loads, result.stdout.splitlines())}

    return run


def test_with_no_icarus_and_no_channel_the_message_says_what_to_install(doctor, tmp_path):
    too_old = tmp_path / "iverilog"
    too_old.write_text("#!/bin/sh\necho Icarus Verilog version 11.0\n")
    too_old.chmod(0o755)
    code, found = doctor()
    assert code == 2
    assert "Install Icarus Verilog 12.0 or newer" in found["iverilog"]["detail"]
    assert "RTLGYM_IVERILOG" in found["iverilog"]["detail"]


def test_an_icarus_on_path_is_used(doctor):
    _, found = doctor(PATH=str(find(ICARUS).path.parent))
    assert "from PATH" in found["iverilog"]["detail"]


def test_a_setting_that_names_the_wrong_program_is_refused(doctor):
    code, found = doctor(RTLGYM_IVERILOG="/bin/sh")
    assert code == 2
    assert "RTLGYM_IVERILOG is /bin/sh" in found["iverilog"]["detail"]


@pytest.mark.slow
def test_icarus_installs_and_grades_in_a_folder_with_spaces_and_accents(cli, tmp_path):
    cache, scratch = tmp_path / "my caché", tmp_path / "my tmp"
    cache.mkdir(), scratch.mkdir()
    if (cache_folder() / "downloads").exists():
        (cache / "downloads").symlink_to(cache_folder() / "downloads")
    result = cli("doctor", env={"RTLGYM_CACHE": str(cache), "TMPDIR": str(scratch), "PATH": "", "RTLGYM_IVERILOG": ""})
    assert result.returncode == 0, result.stdout
    assert f"from conda-forge, {cache}" in result.stdout
    assert not [name for name in os.listdir(scratch) if name.startswith("rtlgym")]  # noqa: PTH208


def test_an_interrupted_install_starts_again_and_two_at_once_install_once(tmp_path, monkeypatch):
    monkeypatch.setenv("RTLGYM_CACHE", str(tmp_path))
    filled = []

    def fill(folder):
        folder.mkdir()
        filled.append(folder)
        if len(filled) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        install_once("tool", ["1"], fill)
    with ThreadPoolExecutor(4) as threads:
        folders = set(threads.map(lambda _: install_once("tool", ["1"], fill), range(4)))
    assert len(filled) == 2
    assert folders == set(filled)
