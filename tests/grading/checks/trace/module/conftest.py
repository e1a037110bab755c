import pytest

from rtlgym.formats.problems import read_problems


@pytest.fixture
def module(tmp_path):
    """The problem of the module `m` in a folder that holds this text and these settings."""

    def module(text, settings=""):
        (tmp_path / "m.sv").write_text(text)
        (tmp_path / "m.md").write_text("It does what its test expects.")
        (tmp_path / "rtlgym.toml").write_text(settings)
        (problem,) = read_problems(tmp_path, ["m"])
        return problem

    return module


@pytest.fixture
def statuses(grader):
    return lambda problem, *answers: [str(grader.grade(problem, f"```\n{text}\n```").status) for text in answers]
