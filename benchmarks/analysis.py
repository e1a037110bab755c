"""What the scripts for `--strict`, `--quality` and `--simulator` share: the benchmarks' answers, and a CPU clock."""

import os
import resource
import statistics
import sys
from collections.abc import Iterator

import psutil

from rtlgym import Grader, load_problems
from rtlgym.grading.settings import GraderSettings
from rtlgym.problem import DESIGN, Problem
from rtlgym.problems.sources import load_answers
from rtlgym.verdict import Verdict

_EVAL = "verilog-eval/dataset_spec-to-rtl"
_REFERENCES = {
    "verilog-eval": _EVAL,
    "code-complete": "verilog-eval/dataset_code-complete-iccad2023",
    "v1-human": "verilog-eval-v1/VerilogEval_Human.jsonl",
    "v1-machine": "verilog-eval-v1/VerilogEval_Machine.jsonl",
    "rtllm": "rtllm",
}


def answers() -> list[tuple[Problem, str]]:
    """The answers that the command line names: a set, and then perhaps patterns of ids or `every=N`."""
    sets = [*_REFERENCES, "generated", "gemini"]
    if "RTLGYM_TEST_DATA" not in os.environ or sys.argv[1:2] not in [[name] for name in sets]:
        sys.exit(f"Set RTLGYM_TEST_DATA to the folder of benchmark data, and name one of: {', '.join(sets)}")
    data, name, words = os.environ["RTLGYM_TEST_DATA"], sys.argv[1], sys.argv[2:]
    step = next((int(word.removeprefix("every=")) for word in words if word.startswith("every=")), 1)
    if name == "gemini":
        pairs = list(load_answers(f"{data}/{_EVAL}", f"{data}/answers/verilog-eval-gemini.jsonl"))
    else:
        problems = (
            load_problems(name, count=80) if name == "generated" else load_problems(f"{data}/{_REFERENCES[name]}")
        )
        pairs = [(problem, problem.reference[DESIGN]) for problem in problems if problem.reference]
    ids = [word for word in words if "=" not in word] or [""]
    return [pair for pair in pairs if any(word in pair[0].id for word in ids)][::step]


def compared(settings: GraderSettings) -> Iterator[tuple[Problem, Verdict, Verdict]]:
    """Each answer's verdict without `settings` and with them. At the end, the CPU time that they added is printed."""
    added = []
    # Under bubblewrap, the time of a program is not credited to us.
    with Grader(jobs=1, cache=False, sandbox="landlock") as plain:
        closer = plain.with_settings(settings)
        closer.prepare([])
        for problem, reply in answers():
            plain.grade(problem, reply)
            start, before, middle = _cpu(), plain.grade(problem, reply), _cpu()
            after = closer.grade(problem, reply)
            if before.passed:
                added.append(_cpu() - middle - (middle - start))
            yield problem, before, after
    median, mean = statistics.median(added), statistics.mean(added)
    print(
        f"Added CPU time, {len(added)} passing answers: median {median:.2f} s, mean {mean:.2f}, most {max(added):.1f}"
    )


def _cpu() -> float:
    ended = sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return ended + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
