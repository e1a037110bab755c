"""What `rtlgym select` gains on ten GPT-4o-mini answers to each problem of VerilogEval v1 Human.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/select_gain.py

`select` is given a file of ids and prompts, and nothing else.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev

from rtlgym import Grader, load_problems
from rtlgym.formats.answers import read_answers
from rtlgym.formats.files import write_jsonl

DATA = Path(os.environ["RTLGYM_TEST_DATA"])
ANSWERS = DATA / "answers" / "verilog-eval-v1-gpt-4o-mini.jsonl"

problems = load_problems(DATA / "verilog-eval-v1" / "VerilogEval_Human.jsonl")
with tempfile.TemporaryDirectory() as folder:
    write_jsonl(({"id": problem.id, "prompt": problem.prompt} for problem in problems), Path(folder, "prompts.jsonl"))
    command = [sys.executable, "-m", "rtlgym", "select", Path(folder, "prompts.jsonl"), ANSWERS, "--json"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
answers, passes = list(read_answers(ANSWERS, problems)), defaultdict(list)
with Grader() as grader:
    for (problem, _), verdict in zip(answers, grader.grade_many(answers), strict=True):
        passes[problem.id].append(verdict.passed)
chosen = {row["id"]: passes[row["id"]][row["sample"]] for row in map(json.loads, lines)}
gains = [chosen[id] - fmean(passes[id]) for id in passes]
print(f"pass@1 {fmean(map(fmean, passes.values())):.1%}, selected {fmean(chosen.values()):.1%}, ", end="")
print(f"best possible {fmean(map(any, passes.values())):.1%}, over {len(passes)} problems")
print(f"gain {100 * fmean(gains):.1f} points, standard error {100 * stdev(gains) / len(gains) ** 0.5:.1f}")
