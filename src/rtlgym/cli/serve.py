"""`rtlgym serve`"""

from importlib.util import find_spec
from typing import Annotated

import typer

from rtlgym.cli import options
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.errors import SetupError
from rtlgym.grading.settings import GraderSettings, Protocol, SimulatorName
from rtlgym.rewards import Reward

_TOKEN_HELP = "What requests must carry. Prefer the variable: other users of the machine can see a flag."


@options.with_coefficients
def serve(
    problems: options.Problems,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With 0, any free port.")] = 8000,
    token: Annotated[str | None, typer.Option(envvar="RTLGYM_TOKEN", help=_TOKEN_HELP)] = None,
    max_queue: Annotated[int, typer.Option(min=1, help="Answers that may wait. Any more get 503 at once.")] = 4096,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    strict: options.Strict = False,
    lint: options.Lint = False,
    quality: options.Quality = False,
    liberty: options.Liberty = None,
    simulator: options.SimulatorChoice = SimulatorName.ICARUS,
    protocol: options.ProtocolChoice = Protocol.RTLGYM,
    reward: options.RewardChoice = Reward.name,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
    ray: Ray = None,
    **coefficients: float,
) -> None:
    """Grade over HTTP, for any program and as the remote reward of OpenRLHF, slime and NeMo Gym."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "prometheus_client"))):
        raise SetupError("serve needs FastAPI and uvicorn. In a clone of rtlgym, run: pip install '.[serve]'")
    from rtlgym.integrations.problem_finder import ProblemFinder
    from rtlgym.integrations.server import listening
    from rtlgym.integrations.server.app import create_app
    from rtlgym.integrations.server.grading_queue import GradingQueue

    score = Reward(reward, **coefficients)
    settings = GraderSettings(
        strict=strict, lint=lint, quality=quality, liberty=liberty, simulator=simulator, protocol=protocol
    )
    with listening.bind(host, port, token) as listener:
        find = ProblemFinder(problems)
        with open_grader(jobs, sandbox, ray, settings.for_reward(score), not no_cache) as grader:
            grader.prepare(find.problems)
            listening.serve(create_app(GradingQueue(find, grader, score, max_queue), token), listener)
