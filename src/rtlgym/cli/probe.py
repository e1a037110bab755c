"""`rtlgym probe`"""

from typing import Annotated

import typer

from rtlgym.cli import options, sampling
from rtlgym.rewards import Reward, RewardName
from rtlgym.training.settings import RlSettings


@options.with_coefficients
def probe(
    context: typer.Context,
    problems: options.Problems,
    model: sampling.Model,
    groups: Annotated[int, typer.Option(help="How many problems to try.")] = 16,
    group_size: Annotated[int, typer.Option(help="Rollouts for each problem.")] = RlSettings.group_size,
    max_tokens: sampling.MaxTokens = RlSettings.max_tokens,
    temperature: Annotated[float, typer.Option(help="The temperature of the rollouts.")] = RlSettings.temperature,
    top_p: sampling.TopP = None,
    thinking: sampling.Thinking = None,
    thinking_budget: sampling.ThinkingBudget = None,
    system_prompt: sampling.SystemPrompt = None,
    tasks: sampling.Tasks = None,
    max_turns: options.MaxTurns = None,
    agent: options.Agent = False,
    backend: sampling.Backend = "trl",
    renderer_name: sampling.RendererName = None,
    base_url: sampling.BaseUrl = None,
    extra_body: sampling.ExtraBody = None,
    reward: options.RewardChoice = RewardName.STAGED,
    seed: sampling.Seed = 0,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
    **coefficients: float,
) -> None:
    """Before a long run, see whether RL would get a signal, and what to change."""
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.evaluation import probe as probing
    from rtlgym.evaluation.models import open_policy
    from rtlgym.grading.grader import Grader

    settings = probing.ProbeSettings.from_flags(context.params)
    score = Reward(reward, **coefficients)
    with Grader(jobs, sandbox=sandbox, settings=settings.grader_settings().for_reward(score)) as grader:
        facts = probing.probe(open_policy(model, settings), settings, score, grader)
    if as_json:
        print_json(facts)
    else:
        print_text(probing.describe_probe(facts))
