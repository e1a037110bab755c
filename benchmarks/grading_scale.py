"""`rtlgym grade` on 10,000 answers and on 100,000: its time, and the most memory that it holds.

    python benchmarks/grading_scale.py

The answers go round 20 generated problems, and each has a text of its own. In both files one in 100 is a new design,
which is simulated. The others are read and checked, and then found in the verdict cache, which starts empty.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rtlgym import load_problems
from rtlgym.problem import DESIGN
from rtlgym.tools.programs import BUBBLEWRAP, ICARUS, find

PROBLEMS = load_problems("generated:arithmetic,comparator,counter,gates,register", count=20)


def answer(number):
    problem = PROBLEMS[number % len(PROBLEMS)]
    design = problem.reference[DESIGN].replace("endmodule", f"wire spare{number // (100 * len(PROBLEMS))};\nendmodule")
    return {"id": problem.id, "completion": f"{f'Thought {number}. ' * 100}\n```verilog\n{design}```"}


for count in (10_000, 100_000):
    with tempfile.TemporaryDirectory() as folder:
        answers, verdicts = Path(folder, "answers.jsonl"), Path(folder, "verdicts.txt")
        with answers.open("w") as file:
            file.writelines(json.dumps(answer(number)) + "\n" for number in range(count))
        env = os.environ | {tool.setting: str(find(tool).path) for tool in (ICARUS, BUBBLEWRAP)}
        command = [Path(sys.executable).with_name("rtlgym"), "grade", "generated", answers]
        start = time.perf_counter()
        with verdicts.open("w") as output:
            process = subprocess.Popen(command, stdout=output, env=env | {"RTLGYM_CACHE": folder})
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        wall = time.perf_counter() - start
        with verdicts.open() as output:
            assert sum(" passed " in line for line in output) == count
        size = answers.stat().st_size / 2**20
        print(f"{count:>7,} answers, {size:4.0f} MB: {wall:6.1f} s wall {peak:5.0f} MB at most")
