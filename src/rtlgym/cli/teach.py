"""`rtlgym teach`"""

from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options, sampling
from rtlgym.errors import RtlgymError
from rtlgym.evaluation.settings import EvalSettings


def teach(
    context: typer.Context,
    problems: options.Problems,
    model: sampling.Model,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The JSON Lines file to write.")],
    samples: Annotated[int, typer.Option(help="Replies for each problem.")] = 1,
    temperature: sampling.Temperature = None,
    max_tokens: sampling.MaxTokens = 8192,
    top_p: sampling.TopP = None,
    thinking: sampling.Thinking = None,
    thinking_budget: sampling.ThinkingBudget = None,
    system_prompt: sampling.SystemPrompt = None,
    prompt_template: sampling.PromptTemplate = None,
    tasks: sampling.Tasks = None,
    base_url: sampling.BaseUrl = None,
    extra_body: sampling.ExtraBody = None,
    concurrency: sampling.Concurrency = EvalSettings.concurrency,
    retries: sampling.Retries = EvalSettings.retries,
    server_timeout: sampling.ServerTimeout = EvalSettings.server_timeout,
    seed: sampling.Seed = EvalSettings.seed,
    count: sampling.Count = None,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    strict: options.Strict = False,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Ask a teacher, and keep the replies that pass as data for `train sft`. Run the same command again to resume."""
    settings = EvalSettings.from_flags(context.params | {"split": "train"})
    from rtlgym.evaluation.evaluate import choose_problems, evaluate_policy
    from rtlgym.evaluation.models import open_policy
    from rtlgym.evaluation.summary_text import describe
    from rtlgym.evaluation.verified import examples
    from rtlgym.formats.native import write_problems
    from rtlgym.grading.grader import Grader
    from rtlgym.progress import notice
    from rtlgym.runs.folder import Run

    run = Run(output.with_name(f"{output.name}.samples"))
    with Grader(jobs, sandbox=sandbox, settings=settings.grader_settings()) as grader:
        chosen = choose_problems(settings, grader)
        summary = evaluate_policy(chosen, open_policy(model, settings), settings, run.path, grader)
    notice(describe(summary))
    if not (kept := list(examples(chosen, run))):
        raise RtlgymError(f"no reply passed, so {output} was not written. `rtlgym failures {run.path}` shows why")
    write_problems(kept, output)
    notice(f"Wrote {len(kept)} verified replies to {output}. All the samples are in {run.path}.")
    if summary["incomplete"]:
        raise typer.Exit(1)
