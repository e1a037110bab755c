"""How many of a repository's modules get a usable test, and how many fresh mutants those tests catch.

    python benchmarks/repositories.py FOLDER... [--sample N] [--mutants N] [--seed N]

The sample is drawn from the modules outside folders of tests. A usable test is one that the audit accepts, whether or
not the module has a description. Fresh mutants are those that strengthening never tried. One that survives the kept
test then meets a longer check that had no part in making it: other seeds, many more stretches, and the model checker.
It counts as missed if that tells it apart, and otherwise is left out as equivalent.

Folders take turns and each module prints a line, so that an interrupted run still ends with a table.
"""

import argparse
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from rtlgym.audit.usability import audit_problems
from rtlgym.formats.problems import read_problems
from rtlgym.formats.repository.contents import Repository
from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.proof.counterexample import counterexample
from rtlgym.grading.checks.own_tests import tests_of
from rtlgym.grading.checks.trace.check import CHECK
from rtlgym.grading.checks.trace.comparison import run_against, verdict_of
from rtlgym.grading.checks.trace.module.bench import Bench
from rtlgym.grading.checks.trace.module.check import recordings
from rtlgym.grading.checks.trace.module.exploration import Explorer
from rtlgym.grading.checks.trace.module.kept import kept_test
from rtlgym.grading.checks.trace.module.strengthening import mutants_of
from rtlgym.grading.checks.trace.reference_run import ReferenceRun
from rtlgym.grading.context import GradingContext
from rtlgym.grading.grader import Grader
from rtlgym.grading.stimulus.random_inputs import LONGEST_STEPS, drawn_words
from rtlgym.module_test import KeptInputs
from rtlgym.problem import Problem
from rtlgym.progress import silence

IN_A_TEST = re.compile(r"(^|[/_])(tb|tests?|testbench|bench|scripts)([/_.]|$)")
OTHER_SEED, LONGER_STRETCHES, MODEL_CHECKED_CHARS = 1000, 16, 16_000


def modules_of(folder: Path) -> list[Problem]:
    repository = Repository(folder)
    ids = {repository.id_of(m) for m in repository.designs if not IN_A_TEST.search(repository.label(m.path))}
    return [problem for problem in read_problems(folder) if problem.id in ids]


def longer_run(bench: Bench) -> ReferenceRun:
    stretches = tuple(Explorer(bench, OTHER_SEED, LONGER_STRETCHES).kept)
    words = bench.words(KeptInputs(stretches=stretches))
    return bench.record(words + drawn_words(bench.inputs, bench.roles, OTHER_SEED, LONGEST_STEPS), fair=True)


def differs(bench: Bench, mutant: Design, expected: ReferenceRun) -> bool:
    return not verdict_of(
        run_against(bench.problem, bench.subject(mutant), bench.context, expected), expected.trace
    ).passed


def hunt(problem: Problem, context: GradingContext, count: int, seed: int) -> Counter[str]:
    made = next((test for test in tests_of(problem, context) if test.module_test), None)
    if made is None:
        return Counter()
    benches, longer = [recording.bench for recording in recordings(made, context)], cache(longer_run)
    fresh = mutants_of(benches, 1000)[kept_test(made, context).mutants :]
    found: Counter[str] = Counter()
    for build, used in Random(seed).sample(fresh, min(count, len(fresh))):
        mutant = build()
        verdict = CHECK.judge(made, mutant, context)
        if not verdict.passed:
            found["caught"] += verdict.compiled
            continue
        missed = any(differs(benches[index], mutant, longer(benches[index])) for index in used[:3])
        if not missed and len(mutant.text) <= MODEL_CHECKED_CHARS:
            words = counterexample(bench := benches[used[0]], mutant)
            missed = bool(words) and differs(bench, mutant, bench.record(words, fair=True))
        found["missed" if missed else "equivalent"] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=20, help="modules from each folder")
    parser.add_argument("--mutants", type=int, default=20, help="for each module")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    silence()
    modules = {folder.name: modules_of(folder) for folder in options.folders}
    # A smaller sample is the start of a larger one.
    orders = {name: Random(options.seed).sample(found, len(found)) for name, found in modules.items()}
    turns = zip_longest(*([(name, problem) for problem in order[: options.sample]] for name, order in orders.items()))
    totals = {name: Counter[str]() for name in modules}
    with Grader(jobs=1) as grader, suppress(KeyboardInterrupt):
        for name, problem in filter(None, chain.from_iterable(turns)):
            (audit,) = audit_problems([replace(problem, specified=True)], grader, mutants=0, seeds=1)
            found = Counter(sampled=1, usable=audit.usable)
            if audit.usable:
                found += grader.submit(partial(hunt, problem, grader.context, options.mutants, options.seed)).result()
            totals[name] += found
            print(name, problem.id, dict(found), *(finding[:200] for finding in audit.findings), flush=True)
    print("\n| Repository | Modules | Described | Sampled | Usable test | Mutants caught | Missed | Equivalent |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, total in totals.items():
        counts = [total[key] for key in ("sampled", "usable", "caught", "missed", "equivalent")]
        cells = [name, len(modules[name]), sum(problem.specified for problem in modules[name]), *counts]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
