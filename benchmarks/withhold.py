"""Find the composed designs that overlap a benchmark, and count the written problems that do.

    python benchmarks/withhold.py DATA [--write]

DATA holds the benchmarks, as RTLGYM_TEST_DATA does. `--write` adds what is found to the designs that `composed`
withholds. That changes which problems a count gives, though never what an id means.
"""

import sys
from pathlib import Path

from rtlgym.problem import DESIGN, Problem
from rtlgym.problems.composed.source import composition_of
from rtlgym.problems.composed.splits import WITHHELD, fingerprint
from rtlgym.problems.contamination import Benchmarks, find_hits
from rtlgym.problems.sources import load_problems

# By the seed of each stage of the `transfer` recipe: several times as many problems as it draws.
SAMPLES = {0: 3600, 100: 2600, 200: 1400}
SEEDS = 3
_READABLE = ("verilog-eval/dataset_*", "verilog-eval-v1/VerilogEval_*.jsonl", "rtllm", "cvdp/**/*.jsonl")


def read_benchmarks(data: Path) -> Benchmarks:
    """Of ChipBench and RTL-OPT every text counts, including those of problems that cannot be graded."""
    found = {str(path): load_problems(str(path)) for pattern in _READABLE for path in sorted(data.glob(pattern))}
    texts = [
        *data.glob("chipbench/**/*_prompt.txt"),
        *data.glob("chipbench/**/*_ref.sv"),
        *data.glob("rtl-opt/**/*.*v"),
    ]
    found["texts"] = [
        Problem(str(path), text if path.suffix == ".txt" else "", reference={DESIGN: text})
        for path in texts
        for text in [path.read_text(errors="replace")]
    ]
    return {**found, "free-form": load_problems("free-form")}


def main(data: Path, write: bool) -> None:
    benchmarks = read_benchmarks(data)
    samples = {
        "written": [problem for split in ("train", "test") for problem in load_problems("written", split=split)],
        "written, variants": [p for p in load_problems("written", count=4000) if "." in p.id],
        "composed, new seed": load_problems("composed", count=2000, seed=999),
        "composed": [
            problem
            for first, count in SAMPLES.items()
            for seed in range(first, first + SEEDS)
            for problem in load_problems("composed", count=count, seed=seed)
        ],
    }
    for name, problems in samples.items():
        ids = {hit.id for hit in find_hits(problems, benchmarks)}
        print(f"{name}: {len(ids)} of {len(problems)} overlap", *sorted(ids)[:5])
    if write:
        prints = {*WITHHELD.read_text().split(), *(fingerprint(composition_of(id).design) for id in ids)}
        WITHHELD.write_text("".join(f"{one}\n" for one in sorted(prints)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--write" in sys.argv)
