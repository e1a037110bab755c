"""Flags of the commands that draw replies from a model without training it."""

import json
from typing import Annotated, Any

import typer

from rtlgym.episodes.settings import PROMPT_FIELD
from rtlgym.errors import InputError
from rtlgym.evaluation import settings

MODEL_HELP = "A hub model; a model, adapter or run folder; or a model of the server or of Tinker."


def _read_template(value: str | None) -> str | None:
    if value is None or PROMPT_FIELD.search(value):
        return value
    from rtlgym.formats.files import read_text

    try:
        return read_text(value)
    except InputError as error:
        raise InputError(f"--prompt-template must hold {{prompt}}, or name a file that does: {error}") from None


def _parse_body(value: str | None) -> Any:
    if value is None:
        return None
    try:
        body = json.loads(value)
    except ValueError as error:
        raise InputError(f"--extra-body is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        raise InputError('--extra-body must be a JSON object, such as {"reasoning_effort": "low"}')
    return body


Model = Annotated[str, typer.Option("--model", "--model-name", help=MODEL_HELP)]
Temperature = Annotated[float | None, typer.Option(help="Default: 0 for one sample, 0.8 for more.")]
TopP = Annotated[float | None, typer.Option(help="Draw only from the likeliest tokens that hold this share.")]
SystemPrompt = Annotated[str | None, typer.Option(metavar="TEXT", help="A system message before each prompt.")]
PromptTemplate = Annotated[
    str | None,
    typer.Option(metavar="FILE", callback=_read_template, help="Wording with {prompt} in it, or a file of that."),
]
Thinking = Annotated[
    bool | None,
    typer.Option("--thinking/--no-thinking", help="Whether the model reasons first. Default: its chat template's."),
]
ThinkingBudget = Annotated[
    int | None, typer.Option(help="Close the thought after this many of --max-tokens, and let the model answer.")
]
MaxTokens = Annotated[int, typer.Option(help="The longest reply that the model may write.")]
Seed = Annotated[int, typer.Option(help="Fixes the samples and the generated problems.")]
Count = Annotated[int | None, typer.Option(help="How many generated problems.")]
Tasks = Annotated[list[str] | None, typer.Option("--task", help="A kind of task to make of each problem. May repeat.")]
Backend = Annotated[settings.Backend, typer.Option(help="trl is a model on this machine.")]
LoadInBf16 = Annotated[
    bool, typer.Option("--load-in-bf16", help="Hold the base weights in bf16, as on a GPU, if this CPU has that.")
]
RendererName = Annotated[str | None, typer.Option(help="Tinker's chat format. Default: by the model's family.")]
BaseUrl = Annotated[str | None, typer.Option(help="An OpenAI-compatible server. Its key is OPENAI_API_KEY.")]
ExtraBody = Annotated[
    str | None, typer.Option(metavar="JSON", callback=_parse_body, help="More fields for each request to the server.")
]
Concurrency = Annotated[int, typer.Option(help="Requests to the server at once.")]
Retries = Annotated[int, typer.Option(help="How often a failed request is tried again.")]
ServerTimeout = Annotated[float, typer.Option(help="Seconds to wait for one reply of the server.")]
