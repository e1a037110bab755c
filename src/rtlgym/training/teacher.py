"""The teacher of a distillation. It scores the student's tokens by their numbers, so both must mean the same."""

from typing import Any

from rtlgym.errors import InputError
from rtlgym.training.backends import Model, backend_named
from rtlgym.training.settings import DistillSettings, TrainSettings

_SAMPLE = (
    "Write a 4-bit counter.\n```verilog\nmodule top(input clk, output reg [3:0] q);\n  always @(posedge clk) q <= 1;"
)


def open_teacher(settings: TrainSettings, student: Model) -> Model | None:
    """The teacher reads the student's very tokens, so the shorter of their contexts limits both."""
    if not isinstance(settings, DistillSettings):
        return None
    teacher: Model = backend_named(settings.backend).open_teacher(settings)
    check_tokenizers(student.name, student.chat.tokenizer, teacher.name, teacher.chat.tokenizer)
    student.chat.context_length = min(student.chat.context_length, teacher.chat.context_length)
    return teacher


def check_tokenizers(student_name: str, student: Any, teacher_name: str, teacher: Any) -> None:
    """Raise InputError unless the teacher knows each of the student's tokens by its number, and splits text alike."""
    theirs = _vocabulary(teacher)
    different = sorted((number, token) for token, number in _vocabulary(student).items() if theirs.get(token) != number)
    if different:
        cause = f"{len(different)} of the student's tokens, such as {different[0][1]!r}, are not the teacher's"
    elif student.encode(_SAMPLE, add_special_tokens=False) != teacher.encode(_SAMPLE, add_special_tokens=False):
        cause = "they split the same text into different tokens"
    else:
        return
    raise InputError(
        f"the teacher {teacher_name} and the student {student_name} have different tokenizers: {cause}. "
        "Choose a teacher of the student's family, or turn this one's replies into SFT data with `rtlgym teach`"
    )


def _vocabulary(tokenizer: Any) -> dict[str, int]:
    """Some of Tinker's tokenizers do not list theirs."""
    return tokenizer.get_vocab() if hasattr(tokenizer, "get_vocab") else {}
