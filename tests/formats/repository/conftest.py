import tomllib
from pathlib import Path

import pytest

from rtlgym.formats.problems import read_problems


@pytest.fixture
def write(tmp_path):
    """Writes files by name, and gives their folder."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return write


@pytest.fixture
def read(write):
    """The problems of a folder with these files, or of the file `start` in it, by id."""
    return lambda files, start=".", **more: {p.id: p for p in read_problems(write(files) / start, **more)}


@pytest.fixture
def case():
    return tomllib.loads(Path(__file__).with_name("cases.toml").read_text()).get
