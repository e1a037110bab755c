"""`rtlgym describe`, with a server that stands in for the model."""

import pytest
from chat_server import completion
from typer import Typer
from typer.testing import CliRunner

from rtlgym.cli.describe import describe
from rtlgym.formats.problems import read_problems

INV = "module inv(input a, output y); assign y = ~a; endmodule"
SAYS = "y is the opposite of a."


@pytest.fixture
def run(tmp_path, chat_server):
    """The model gives these specifications in turn, and writes the right design only from the true one."""
    (tmp_path / "inv.v").write_text(INV)
    (app := Typer()).command()(describe)

    def run(*specifications):
        left = list(specifications)

        def answer(message):
            if message.startswith("Write a specification"):
                return completion(left.pop(0))
            assert "~a" not in message
            return completion(f"```verilog\n{INV if SAYS in message else INV.replace('~', '')}\n```")

        chat_server.answer = answer
        flags = ["--model", "m", "--base-url", chat_server.url, "--samples", str(len(left)), "--jobs", "1"]
        return CliRunner().invoke(app, [str(tmp_path), "-o", str(tmp_path / "out.jsonl"), *flags])

    return run


def test_a_specification_is_kept_once_a_design_written_from_it_passes(run, tmp_path):
    assert run("y is a.", f"<think>Hm.</think>{SAYS}").exit_code == 0
    (problem,) = read_problems(tmp_path / "out.jsonl")
    assert problem.specified
    assert problem.prompt.startswith(f"{SAYS}\n\nUse this interface")


@pytest.mark.parametrize(
    ("specification", "why"),
    [("y is a.", "design written from the specification failed"), (f"{SAYS}\n{INV}", "held the design's code")],
)
def test_any_other_is_not(run, tmp_path, specification, why):
    assert why in str(run(specification).exception)
    assert not (tmp_path / "out.jsonl").exists()
