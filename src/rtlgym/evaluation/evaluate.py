"""An evaluation and its folder. Each sample is logged as soon as it is graded, so a rerun plays only the rest."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise, tee
from pathlib import Path
from typing import Any

from rtlgym.episode import Episode
from rtlgym.episodes.prompts import prompt_turns
from rtlgym.episodes.rollout import check_prompts
from rtlgym.errors import InputError
from rtlgym.evaluation.samples import episode_of_answer, sample_episodes
from rtlgym.evaluation.scores import summarise
from rtlgym.evaluation.selected import selected_score
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.formats.answers import read_answers
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import Policy
from rtlgym.problem import Problem
from rtlgym.problems.sources import families_in, is_generated, load_answers, load_problems
from rtlgym.problems.tasks.derive import derive
from rtlgym.progress import notice, progress
from rtlgym.runs.folder import Run, claim
from rtlgym.runs.settings import fingerprint, short_hash


def choose_problems(settings: EvalSettings, grader: Grader) -> list[Problem]:
    problems = load_problems(
        settings.problems, **settings.filters(), split=settings.split, count=settings.count, seed=settings.seed
    )
    return derive(problems, settings.tasks, grader, settings.seed)


def evaluate_policy(
    problems: Sequence[Problem], policy: Policy, settings: EvalSettings, folder: Path, grader: Grader
) -> dict[str, Any]:
    """Score `policy` into `folder`, and return the summary."""
    check_prompts(problems, policy, settings.max_tokens, settings.episode_settings)
    grader.prepare(problems)
    samples, before = settings.samples or 1, Run(folder).stored_settings()
    # Each raise of --samples adds a block of sample numbers after those that the folder has.
    counts = before.get("sample_counts") or [before.get("samples") or samples]
    counts = [*(count for count in counts if count < samples), samples]
    repeated = [problem for low, high in pairwise([0, *counts]) for problem in problems for _ in range(low, high)]
    stored = asdict(settings) | {
        "model": policy.name,
        "weights": _weights_hash(Path(policy.name)),
        "samples": samples,
        "sample_counts": counts,
        "temperature": settings.sampling_temperature,
        "problem_set": fingerprint(problems),
    }
    free = [*settings.free_on_resume, "sample_counts", *["samples"] * (samples > (before.get("samples") or 0))]
    with claim(folder, "eval", stored, grader.versions(), free, defaults=settings.defaults()) as run:
        omitted = set((run.summary() or {}).get("omitted", ()))
        done = _resume(run, repeated)
        episodes = sample_episodes(repeated, policy, grader, settings.sampling, settings.episode_settings, done)
        _record(run, repeated, episodes, done)
        summary = _summary(problems, run, settings, grader, samples)
        if settings.base_url:
            summary["omitted"] = sorted(omitted.union(getattr(policy, "omitted", None) or ()))
        run.write_summary(summary)
        return summary


def evaluate_answers(path: Path, settings: EvalSettings, folder: Path, grader: Grader) -> dict[str, Any]:
    """Score a file of answers into `folder`, and return the summary."""
    if is_generated(settings.problems) and not settings.count and not any(settings.filters().values()):
        # There is no end of generated problems, so the ids say which problems and tasks are meant.
        offered, families = load_answers(settings.problems, str(path)), families_in(settings.problems)
        problems = list({p.id: p for p, _ in offered if not families or p.family in families}.values())
        if others := sum(f"-{settings.split}-" not in problem.id for problem in problems):
            notice(f"{others} of the {len(problems)} answered problems are not in the {settings.split} split.")
    elif settings.tasks:
        problems = choose_problems(settings, grader)
        offered = read_answers(path, problems)
    else:
        offered, problems = load_answers(settings.problems, str(path)), choose_problems(settings, grader)
    chosen = {problem.id: problem for problem in problems}

    def answers(most: int | None = settings.samples) -> Iterator[tuple[Problem, str]]:
        seen: Counter[str] = Counter()
        for problem, reply in offered:
            seen[problem.id] += 1
            if problem.id in chosen and (most is None or seen[problem.id] <= most):
                yield problem, reply

    answered = [chosen[problem.id] for problem, _ in answers()]
    if not answered:
        raise InputError(f"{path} has no answer to any of the chosen problems")
    if left_out := len(offered) - len(answered):
        notice(f"Left out {left_out} of {len(offered)} answers: to other problems, or past --samples.")
    grader.prepare(answered)
    stored = {"answers": str(path), "answer_set": _answers_hash(answers()), "problem_set": fingerprint(problems)}
    free, before = [*settings.free_on_resume, "answers"], Run(folder).stored_settings()
    fewer = before.get("samples")
    if fewer and fewer < (settings.samples or math.inf) and before.get("answer_set") == _answers_hash(answers(fewer)):
        free += ["samples", "answer_set"]
    stored = asdict(settings) | stored
    with claim(folder, "eval-answers", stored, grader.versions(), free, defaults=settings.defaults()) as run:
        done = _resume(run, answered)
        left, graded = tee(item for item in enumerate(answers()) if item[0] not in done)
        verdicts = zip(left, grader.grade_many(answer for _, answer in graded), strict=True)
        _record(
            run, answered, ((index, episode_of_answer(*answer, verdict)) for (index, answer), verdict in verdicts), done
        )
        run.write_summary(summary := _summary(problems, run, settings, grader))
        return summary


def _summary(
    problems: Sequence[Problem], run: Run, settings: EvalSettings, grader: Grader, planned: int | None = None
) -> dict[str, Any]:
    summary = summarise(problems, run.rollouts, planned, settings.protocol)
    return summary | (selected_score(problems, run, grader) if settings.select and not summary["incomplete"] else {})


def _answers_hash(answers: Iterable[tuple[Problem, str]]) -> str:
    return short_hash([problem.id, reply] for problem, reply in answers)


def _weights_hash(folder: Path) -> str:
    """A model that was trained again may have the path of the one before."""
    digests = []
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("*model*.bin")]):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return short_hash(digests)


def _resume(run: Run, problems: Sequence[Problem]) -> set[int]:
    """More of a file's answers can move the later ones to other numbers, and those are graded again."""
    run.rollouts.keep_while(lambda row: row["sample"] < len(problems) and problems[row["sample"]].id == row["id"])
    done = {row["sample"] for row in run.rollouts}
    if done:
        notice(f"{run.path} already holds {len(done)} of {len(problems)} samples.")
    if len(done) < len(problems):
        run.summary_path.unlink(missing_ok=True)
    return done


def _record(run: Run, problems: Sequence[Problem], episodes: Iterable[tuple[int, Episode]], done: set[int]) -> None:
    """`problems` has the problem of each sample."""
    prompted = {problems[index].id for index in done}
    for index, episode in progress(episodes, len(problems) - len(done), "Evaluating"):
        episode.stop_if_disk_full()
        row = {"sample": index} | episode.to_dict(with_prompt=episode.problem_id not in prompted)
        if episode.reply_tokens:
            row["tokens"] = episode.reply_tokens
        if episode.problem_id not in prompted:
            row.setdefault("prompt", prompt_turns(problems[index])[0].text)
            prompted.add(episode.problem_id)
        run.rollouts.append([row])
