"""`rtlgym eval`: pass@k of a model or of a file of answers."""

from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options, sampling
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.errors import InputError
from rtlgym.evaluation.settings import EvalSettings, Split
from rtlgym.grading.settings import Protocol, SimulatorName


def evaluate(
    context: typer.Context,
    problems: options.Problems,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for summary.json and the samples.")],
    model: Annotated[str | None, typer.Option("--model", "--model-name", help=sampling.MODEL_HELP)] = None,
    answers: Annotated[
        Path | None, typer.Option(help='JSON Lines of {"id", "completion"}, or a folder of designs.')
    ] = None,
    samples: Annotated[
        int | None, typer.Option(help="Replies for each problem. Default: 1 from a model, all from a file.")
    ] = None,
    temperature: sampling.Temperature = None,
    max_tokens: sampling.MaxTokens = EvalSettings.max_tokens,
    top_p: sampling.TopP = None,
    thinking: sampling.Thinking = None,
    thinking_budget: sampling.ThinkingBudget = None,
    system_prompt: sampling.SystemPrompt = None,
    prompt_template: sampling.PromptTemplate = None,
    tasks: sampling.Tasks = None,
    max_turns: options.MaxTurns = None,
    agent: options.Agent = False,
    select: Annotated[
        bool, typer.Option("--select", help="Also score the one sample that `rtlgym select` chooses for each problem.")
    ] = False,
    backend: sampling.Backend = EvalSettings.backend,
    load_in_bf16: sampling.LoadInBf16 = False,
    renderer_name: sampling.RendererName = None,
    base_url: sampling.BaseUrl = None,
    extra_body: sampling.ExtraBody = None,
    concurrency: sampling.Concurrency = EvalSettings.concurrency,
    retries: sampling.Retries = EvalSettings.retries,
    server_timeout: sampling.ServerTimeout = EvalSettings.server_timeout,
    seed: sampling.Seed = EvalSettings.seed,
    count: sampling.Count = None,
    split: Annotated[Split, typer.Option(help="Which generated problems.")] = EvalSettings.split,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    strict: options.Strict = False,
    simulator: options.SimulatorChoice = SimulatorName.ICARUS,
    protocol: options.ProtocolChoice = Protocol.RTLGYM,
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
    ray: Ray = None,
) -> None:
    """Score a model, or a file of answers, by pass@k. Run the same command again to resume."""
    if (model is None) == (answers is None):
        raise InputError("give one of --model and --answers")
    settings = EvalSettings.from_flags(context.params)
    if settings.backend == "tinker":
        from rtlgym.policies.tinker.key import load_key

        load_key()  # Before the grader, which may have tools to install.
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.evaluation.evaluate import choose_problems, evaluate_answers, evaluate_policy
    from rtlgym.evaluation.models import open_policy
    from rtlgym.evaluation.summary_text import describe
    from rtlgym.report import refresh
    from rtlgym.runs.folder import Run

    with open_grader(jobs, sandbox, ray, settings.grader_settings()) as grader:
        if answers is None:
            chosen = choose_problems(settings, grader)
            summary = evaluate_policy(chosen, open_policy(str(model), settings), settings, output, grader)
        else:
            summary = evaluate_answers(answers, settings, output, grader)
    refresh(Run(output), force=True)
    if as_json:
        print_json(summary)
    else:
        print_text(describe(summary))
    if summary["incomplete"]:
        raise typer.Exit(1)
