"""What `--quality` finds and what it costs, for docs/analysis.md. Each problem's reference is synthesized too.

RTLGYM_TEST_DATA=FOLDER python benchmarks/quality.py SET [ID...] [every=N]
"""

from collections import Counter

from analysis import compared

from rtlgym.grading.analysis.remarks import remarks
from rtlgym.grading.settings import GraderSettings

results: Counter[str] = Counter()
for problem, _, verdict in compared(GraderSettings(quality=True)):
    if verdict.quality and verdict.structure:
        faults = {
            "not measured": verdict.quality.power is None,
            "not faithful": not verdict.quality.faithful,
            "not sound": not verdict.structure.sound,
        }
        results[result := next((name for name, holds in faults.items() if holds), "rewarded")] += 1
        if result != "rewarded":
            print(f"{problem.id}: {result}", *remarks(verdict), sep="\n    ", flush=True)
print(", ".join(f"{count} {result}" for result, count in results.most_common()))
