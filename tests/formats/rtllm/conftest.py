import pytest

from rtlgym.formats.problems import read_problems


@pytest.fixture(scope="module")
def problems(data):
    return {problem.id: problem for problem in read_problems(data / "rtllm")}
