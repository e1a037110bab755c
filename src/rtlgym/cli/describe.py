"""`rtlgym describe`"""

from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options, sampling
from rtlgym.errors import RtlgymError
from rtlgym.evaluation.settings import EvalSettings


def describe(
    context: typer.Context,
    problems: options.Problems,
    model: sampling.Model,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The JSON Lines file to write.")],
    missing: Annotated[bool, typer.Option("--missing", help="Only the modules that have no description.")] = False,
    samples: Annotated[int, typer.Option(help="Specifications to try for each problem, until one is kept.")] = 1,
    temperature: sampling.Temperature = None,
    max_tokens: sampling.MaxTokens = 8192,
    top_p: sampling.TopP = None,
    thinking: sampling.Thinking = None,
    system_prompt: sampling.SystemPrompt = None,
    base_url: sampling.BaseUrl = None,
    extra_body: sampling.ExtraBody = None,
    concurrency: sampling.Concurrency = EvalSettings.concurrency,
    retries: sampling.Retries = EvalSettings.retries,
    server_timeout: sampling.ServerTimeout = EvalSettings.server_timeout,
    seed: sampling.Seed = EvalSettings.seed,
    count: sampling.Count = None,
    ids: options.Ids = None,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Have a model write specifications, and keep those from which alone it then writes a design that passes."""
    settings = EvalSettings.from_flags(context.params | {"split": "train"})
    from rtlgym.evaluation.evaluate import choose_problems
    from rtlgym.evaluation.models import open_policy
    from rtlgym.evaluation.specifications import Describer
    from rtlgym.grading.grader import Grader
    from rtlgym.problems.export import write_with_tests
    from rtlgym.progress import notice

    kept = []
    with Grader(jobs, sandbox=sandbox) as grader:
        chosen = [problem for problem in choose_problems(settings, grader) if not (missing and problem.specified)]
        if not chosen:
            raise RtlgymError(f"every problem in {problems} has a description; leave out --missing to write new ones")
        describer = Describer(open_policy(model, settings), settings, grader)
        try:
            for problem in describer.describe(chosen):
                kept.append(problem)
        finally:
            # Replies cost money, so an interrupted run keeps what it has.
            if kept:
                write_with_tests(sorted(kept, key=lambda problem: problem.id), output, grader)
    left_out = f" Not kept: {describer.summary()}." if describer.failures else ""
    if not kept:
        raise RtlgymError(f"no specification was kept, so {output} was not written.{left_out}")
    notice(f"Wrote {len(kept)} of {len(chosen)} problems with new specifications to {output}.{left_out}")
