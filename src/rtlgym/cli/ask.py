"""`rtlgym ask`"""

import re
from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options, sampling
from rtlgym.errors import InputError
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.grading.settings import GraderSettings

_FILE_NAME = re.compile(r"\S*(\.(md|txt|rst|s?v)|/\S*)")


def ask(
    context: typer.Context,
    spec: Annotated[str, typer.Argument(metavar="SPEC", help="The specification, or a file that holds it.")],
    model: sampling.Model,
    samples: Annotated[int, typer.Option(max=256, help="Replies to choose from.")] = 8,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    testbench: Annotated[Path | None, typer.Option(help="Your own, which prints PASS and FAIL lines.")] = None,
    pass_pattern: Annotated[
        str | None, typer.Option(help="What your testbench prints on success, if not PASS.")
    ] = None,
    top: Annotated[str | None, typer.Option(help="The module's name. Default: from the specification.")] = None,
    max_turns: Annotated[int, typer.Option(help="Replies in a sample; each after the first is a repair.")] = 3,
    lint: Annotated[bool, typer.Option(help="Repair latches, loops and what does not synthesize.")] = True,
    temperature: sampling.Temperature = None,
    max_tokens: sampling.MaxTokens = EvalSettings.max_tokens,
    top_p: sampling.TopP = None,
    thinking: sampling.Thinking = None,
    thinking_budget: sampling.ThinkingBudget = None,
    system_prompt: sampling.SystemPrompt = None,
    prompt_template: sampling.PromptTemplate = None,
    backend: sampling.Backend = EvalSettings.backend,
    renderer_name: sampling.RendererName = None,
    base_url: sampling.BaseUrl = None,
    extra_body: sampling.ExtraBody = None,
    concurrency: sampling.Concurrency = EvalSettings.concurrency,
    retries: sampling.Retries = EvalSettings.retries,
    server_timeout: sampling.ServerTimeout = EvalSettings.server_timeout,
    seed: Annotated[int, typer.Option(help="Fixes the samples.")] = EvalSettings.seed,
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Ask a model for a design. Exits 1 if no sample compiles, or none passes your testbench."""
    from rtlgym.cli.output import print_json, print_text, reserve_stdout
    from rtlgym.episodes.request import check_request, request_design
    from rtlgym.episodes.request_text import describe, to_dict
    from rtlgym.evaluation.models import open_policy
    from rtlgym.formats import native
    from rtlgym.formats.files import read_text, replacing
    from rtlgym.grading.grader import Grader
    from rtlgym.progress import notice

    settings = EvalSettings.from_flags({**context.params, "problems": "the specification"})
    is_file = _FILE_NAME.fullmatch(spec) or (len(spec.encode(errors="replace")) < 256 and Path(spec).is_file())
    prompt, test = read_text(spec) if is_file else spec, read_text(testbench) if testbench else None
    for name, text in (("the specification", prompt), (testbench, test)):
        if text is not None and not text.strip():
            raise InputError(f"{name} is empty")
    inputs = [Path(name).resolve() for name in (spec if is_file else None, testbench) if name]
    if output and (output.is_dir() or output.resolve() in inputs):
        raise InputError(f"-o {output}: name a file for the design that is not one of the inputs")
    row = {"id": "spec", "prompt": prompt, "top": top, "testbench": test, "pass_pattern": pass_pattern}
    problem = native.problem_from(row)
    reserve_stdout()
    with Grader(jobs, sandbox=sandbox, settings=GraderSettings(lint=lint)) as grader:
        check_request(problem, grader)
        policy = open_policy(model, settings)
        outcome = request_design(problem, policy, grader, samples, settings.sampling, settings.episode_settings)
    if as_json:
        print_json(to_dict(outcome))
    elif outcome.design and not output:
        print_text(outcome.design.rstrip())
    if outcome.design and output:
        with replacing(output) as draft:
            draft.write_text(outcome.design, encoding="utf-8", errors="replace")
        notice(f"Wrote {output}")
    notice(describe(outcome))
    if not outcome.chosen.works:
        raise typer.Exit(1)
