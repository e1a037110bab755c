"""What `--strict` finds and what it costs, for docs/analysis.md.

RTLGYM_TEST_DATA=FOLDER python benchmarks/strict.py SET [ID...] [every=N]
"""

from collections import Counter

from analysis import compared

from rtlgym.grading.settings import GraderSettings
from rtlgym.verdict import ProofResult

results: Counter[str] = Counter()
for problem, _, verdict in compared(GraderSettings(strict=True)):
    results[verdict.proof.result if verdict.proof else f"{verdict.status} without a proof"] += 1
    if verdict.proof and verdict.proof.result is not ProofResult.PROVED:
        print(f"{problem.id}: {verdict.proof.result}. {verdict.proof.detail}", flush=True)
print(", ".join(f"{count} {result}" for result, count in results.most_common()))
