"""`rtlgym grade`"""

from collections import Counter
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rtlgym.cli import options
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.errors import InputError
from rtlgym.grading.settings import GraderSettings, Protocol, SimulatorName
from rtlgym.problem import Problem
from rtlgym.rewards import Reward, RewardName
from rtlgym.verdict import Verdict

if TYPE_CHECKING:
    from rtlgym.grading.grader import Grader

_ANSWERS_HELP = 'JSON Lines of {"id", "completion"}, a folder of answers, or one .v or .sv file.'


@options.with_coefficients
def grade(
    problems: options.Problems,
    answers: Annotated[str, typer.Argument(metavar="ANSWERS", help=_ANSWERS_HELP)],
    ids: options.Ids = None,
    vcd: Annotated[Path | None, typer.Option(help="Save the waveform of a .v or .sv file's run.")] = None,
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    strict: options.Strict = False,
    lint: options.Lint = False,
    quality: options.Quality = False,
    liberty: options.Liberty = None,
    coverage: options.Coverage = False,
    simulator: options.SimulatorChoice = SimulatorName.ICARUS,
    protocol: options.ProtocolChoice = Protocol.RTLGYM,
    reward: options.RewardChoice = RewardName.STAGED,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
    ray: Ray = None,
    **coefficients: float,
) -> None:
    """Give one verdict for each answer, in order."""
    score = Reward(reward, **coefficients)
    settings = GraderSettings(
        strict=strict,
        lint=lint,
        quality=quality,
        liberty=liberty,
        coverage=coverage,
        simulator=simulator,
        protocol=protocol,
    )
    is_design = Path(answers).suffix.lower() in (".v", ".sv")
    if vcd and not is_design:
        raise InputError("--vcd is for one design; give a .v or .sv file as ANSWERS")
    with open_grader(jobs, sandbox, ray, settings.for_reward(score), not no_cache) as grader:
        if is_design:
            _grade_design(grader, problems, Path(answers), ids or [], vcd, score, as_json)
        else:
            _grade_answers(grader, problems, answers, ids or [], score, as_json)


def _grade_answers(grader: "Grader", spec: str, path: str, ids: list[str], score: Reward, as_json: bool) -> None:
    from rtlgym.cli.output import counts
    from rtlgym.grading.checks.official import repairs_under
    from rtlgym.problems.sources import load_answers, load_problems
    from rtlgym.progress import notice, progress

    answers = load_answers(spec, path)
    wanted = {problem.id for problem in load_problems(spec, ids=ids)} if ids else None

    def chosen() -> Iterator[tuple[Problem, str]]:
        return (answer for answer in answers if wanted is None or answer[0].id in wanted)

    count = sum(1 for _ in chosen()) if ids else len(answers)
    if not count:
        raise InputError(f"{path} has no answer for {', '.join(ids)}")
    statuses: Counter[str] = Counter()
    proofs: Counter[str] = Counter()
    protocol = grader.settings.protocol
    repaired = {problem.id for problem, _ in chosen() if repairs_under(protocol, problem)}
    grader.prepare(problem for problem, _ in chosen())
    shown, graded = tee(chosen())
    for (problem, _), verdict in zip(shown, progress(grader.grade_many(graded), count, "Grading"), strict=True):
        statuses[verdict.status] += 1
        proofs.update([verdict.proof.result] if verdict.proof else [])
        _show(problem.id, verdict, score, as_json)
    notice(f"{count} answers: {counts(statuses)}" + (f". Proofs: {counts(proofs)}" if proofs else ""))
    if repaired or protocol != Protocol.RTLGYM:
        notice(f"The protocol is {protocol}, which repairs the tests of {len(repaired)} of the answered problems.")


def _grade_design(
    grader: "Grader", spec: str, path: Path, ids: list[str], vcd: Path | None, score: Reward, as_json: bool
) -> None:
    from rtlgym.cli.output import print_text
    from rtlgym.formats.files import read_text
    from rtlgym.grading.checks.trace.mismatch_text import window_table
    from rtlgym.problems.sources import load_problems
    from rtlgym.progress import notice

    files = {path.name: read_text(path)}
    if vcd and (vcd.is_dir() or vcd.suffix.lower() in (".v", ".sv", ".jsonl")):
        raise InputError(f"--vcd {vcd}: name a file for the waveform, such as wave.vcd")
    problem, *others = load_problems(spec, ids=ids)
    if others:
        raise InputError(f"{path} answers one problem, not {len(others) + 1}; name it, as in --id {problem.id}")
    grader.prepare([problem])
    verdict = grader.grade_files(problem, files)
    _show(problem.id, verdict, score, as_json)
    if verdict.mismatch and not as_json:
        print_text(f"\n{window_table(verdict.mismatch)}")
    if vcd and (waveform := grader.waveform(problem, files, verdict)):
        vcd.parent.mkdir(parents=True, exist_ok=True)
        vcd.write_bytes(waveform)
        notice(f"Saved {vcd}")
    elif vcd:
        notice(f"{vcd} was not written: only a whole run under a trace, or under a testbench in Icarus, has a waveform")


def _show(problem_id: str, verdict: Verdict, score: Reward, as_json: bool) -> None:
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.grading.analysis.remarks import remarks

    value = score(verdict)
    if as_json:
        print_json({"id": problem_id, "reward": value, **verdict.to_dict()})
    else:
        line = (
            f"{problem_id:<32} {verdict.status:<14} {'-' if value is None else f'{value:.2f}':>4}  {verdict.feedback}"
        )
        print_text("\n    ".join([line, *remarks(verdict)]))
