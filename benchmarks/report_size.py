"""The size of the report of 100,000 rollouts, and how long Chromium takes to open it."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from rtlgym import Grader, load_problems
from rtlgym.episodes.prompts import reference_reply
from rtlgym.evaluation.samples import episode_of_answer
from rtlgym.report import write_report
from rtlgym.runs.folder import claim

ROLLOUTS, A_STEP = 100_000, 32
REASONING = "<think>\n" + "First find the register, then its reset. " * 40 + "\n</think>\n"

answers = []
for problem in load_problems("generated", count=40):
    right = REASONING + reference_reply(problem)
    answers += [(problem, reply) for reply in (right, right.replace("posedge", "negedge").replace(" = ", " = ~"))]
with Grader() as grader:
    rows = [
        episode_of_answer(problem, reply, verdict).to_dict()
        | {"prompt": problem.prompt, "reward": float(verdict.passed)}
        for (problem, reply), verdict in zip(answers, grader.grade_many(answers), strict=True)
    ]

with tempfile.TemporaryDirectory() as folder, claim(Path(folder), "rl", {}, {}) as run, sync_playwright() as playwright:
    run.metrics.append({"step": step, "reward": step % 7 / 7} for step in range(1, ROLLOUTS // A_STEP + 1))
    run.rollouts.append(rows[n % len(rows)] | {"id": f"p{n // 8}", "step": n // A_STEP + 1} for n in range(ROLLOUTS))
    start = time.perf_counter()
    write_report([run.path])
    written = time.perf_counter() - start
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
    start = time.perf_counter()
    page.goto((run.path / "report.html").as_uri())
    page.wait_for_selector("#detail pre")
    print(
        f"{run.rollouts.path.stat().st_size / 1e6:.0f} MB of rollouts: written in {written:.1f} s, "
        f"{(run.path / 'report.html').stat().st_size / 1e6:.1f} MB, opened in {time.perf_counter() - start:.2f} s"
    )
