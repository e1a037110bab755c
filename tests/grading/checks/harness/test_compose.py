"""`--sandbox docker`. Only the last test needs an engine."""

import json

import pytest

from rtlgym.errors import SetupError
from rtlgym.formats.problems import read_problems
from rtlgym.grading.checks.harness.compose import DEFAULT_IMAGE, project
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.grader import Grader
from rtlgym.tools import docker
from rtlgym.tools.install import conda_prefix


@pytest.fixture
def config(monkeypatch):
    """What `docker compose config` makes of a problem's project."""
    try:
        docker.compose_command()
    except SetupError:
        prefix = conda_prefix("docker-compose", ["docker-compose"], "The test needs Docker Compose.")
        monkeypatch.setattr(docker, "compose_command", lambda: (str(next(prefix.rglob("docker-compose"))),))
    monkeypatch.delenv("OSS_SIM_IMAGE", raising=False)

    def config(problem):
        with project(problem, {}) as folder:
            outcome = docker.compose(folder, ["config", "--format", "json"], 60)
        assert outcome.ok, outcome.output
        return json.loads(outcome.output[outcome.output.index("{\n") :].replace(str(folder), ""))["services"]

    return config


@pytest.mark.slow
def test_compose_reads_the_project_as_cvdp_lays_it_out(config, inc, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "canary")
    (service,) = config(inc.problem(environment={"LEAK": "${SOME_API_KEY}"})).values()
    assert (service["image"], service["working_dir"]) == (DEFAULT_IMAGE, "/code/rundir")
    assert {volume["source"]: volume["target"] for volume in service["volumes"]} == {
        path: path for path in ("/code", "/src", "/rundir")
    }
    assert service["network_mode"] == "none"
    assert (service["environment"]["TOPLEVEL"], service["environment"]["LEAK"]) == ("inc", "")


@pytest.mark.slow
def test_no_second_compose_file_is_obeyed(config, inc):
    names = ("./docker-compose.yml", "./compose.yaml", "docker-compose.override.yml", "compose.override.yaml", "x.yml")
    files = dict.fromkeys(names, "services: {step0: {image: x, privileged: true}}") | {".env": "COMPOSE_FILE=x.yml"}
    assert config(inc.problem(files=files)) == config(inc.problem())


@pytest.mark.slow
def test_compose_accepts_the_open_examples(config, data):
    paths = list((data / "cvdp" / "examples").glob("*no_commercial*"))
    assert paths
    assert all(config(problem) for path in paths for problem in read_problems(path))


@pytest.mark.parametrize(
    "service",
    [
        {"privileged": True},
        {"volumes": ["/:/host"]},
        {"volumes": ["../..:/host"]},
        {"volumes": ["${HOME}:/host"]},
        {"volumes": [{"type": "bind", "source": "/", "target": "/host"}]},
        {"build": {"context": "/"}},
    ],
)
def test_a_data_set_cannot_ask_the_engine_for_the_host(inc, service):
    with pytest.raises(BrokenProblem, match="asks Docker for"), project(inc.problem(**service), {}):
        pass


@pytest.mark.slow
def test_a_harness_judges_in_its_own_image(inc):
    try:
        docker.require_engine()
    except SetupError as error:
        pytest.skip(str(error))
    recipe = (
        "FROM condaforge/miniforge3\nRUN conda install -y python=3.12 iverilog=13 && pip install cocotb==2.0.1 pytest"
    )
    problem = inc.problem(files={"Dockerfile": recipe}, build=".", image="rtlgym-test")
    with Grader(jobs=1, cache=False, sandbox="docker") as grader:
        statuses = [grader.grade(problem, inc.reply(body)).status for body in (inc.right, inc.wrong)]
    assert statuses == ["passed", "mismatch"]
