"""Measure the contamination check, and the overlap of the generated families with benchmarks.

    python benchmarks/overlap.py BENCHMARK... [--generated 10000] [--edition PROBLEMS]...

For each benchmark: how many disguised copies of its problems are found, how many of its problems are taken for
copies of a problem of another design family, and which generated problems overlap it. An edition holds the first
benchmark's problems as someone else worded them.
"""

import argparse
import random
import re
import time
from collections import Counter

from pyslang.parsing import TokenKind

from rtlgym.problem import DESIGN, Problem
from rtlgym.problems.contamination import find_hits
from rtlgym.problems.generate import generate
from rtlgym.problems.sources import load_problems
from rtlgym.problems.splits import design_families
from rtlgym.verilog.syntax import lex

UNRELATED = "Write the design that the team agreed on."
SWAPPED = """implement>build design>create should>must module>block signal>line input>incoming output>outgoing
when>whenever following>next value>number specified>stated using>with described>given positive>rising
asserted>active each>every perform>do based>depending ensure>guarantee first>initial"""
SYNONYMS = dict(pair.split(">") for pair in SWAPPED.split())


def disguised_code(text: str, names: dict[str, str]) -> str:
    """On one line, with new names, no comments, `logic` for `reg`, and a comment of its own."""
    pieces, end, in_number = ["/* from the archive */"], 0, False
    for kind, word, offset in lex(text):
        in_number = kind == TokenKind.IntegerBase or (
            in_number and word.isalnum() and (offset == end or "'" in pieces[-1])
        )
        new = names.setdefault(word, f"n{len(names)}_w") if kind == TokenKind.Identifier and not in_number else word
        pieces.append(" " * (offset > end) + ("logic" if new == "reg" else new))
        end = offset + len(word)
    return "".join(pieces)


def reworded(prompt: str, names: dict[str, str], rng: random.Random) -> str:
    """With the new names, synonyms, one word in ten lost, and the sentences shuffled."""
    changed = re.sub(r"\w+", lambda m: names.get(m[0]) or SYNONYMS.get(m[0].lower(), m[0]), prompt)
    sentences = re.split(r"(?<=\.)\s+", " ".join(word for word in changed.split() if rng.random() > 0.1))
    return "Here is a task for you. " + " ".join(rng.sample(sentences, len(sentences)))


def plants(problem: Problem) -> dict[str, Problem]:
    """A whole disguised copy, and one with only its code and one with only its prompt."""
    names: dict[str, str] = {}
    files = [
        text
        for name, text in (*problem.reference.items(), *problem.context.items())
        if name.endswith((".v", ".sv")) and "endmodule" in text
    ]
    code = {DESIGN: disguised_code(files[0], names)} if files else {}
    prompt = reworded(problem.prompt, names, random.Random(problem.id))
    copies = {"whole": (prompt, code), "code": (UNRELATED * bool(code), code), "prompt": (prompt, {})}
    return {part: Problem(problem.id, text, reference=held) for part, (text, held) in copies.items() if text or held}


def measure(name: str, problems: list[Problem]) -> None:
    planted = [plants(problem) for problem in problems]
    for part in ("whole", "code", "prompt"):
        rows = [copies[part] for copies in planted if part in copies]
        print(f"  planted, {part}: found {len(list(find_hits(rows, {name: problems})))} of {len(rows)}")
    families = design_families(problems)
    confused = {}
    # Any two families differ in some bit of their numbers, so each pair is on opposite sides at least once.
    for bit in range(len(families).bit_length()):
        sides = [[p for n, family in enumerate(families) if n >> bit & 1 == side for p in family] for side in (0, 1)]
        for rows, others in (sides, sides[::-1]):
            confused |= {hit.id: hit for hit in find_hits(rows, {name: others})}
    print(f"  hits on another of its {len(families)} design families: {len(confused)} of {len(problems)}")
    for hit in confused.values():
        print(f"    {hit.id} ~ {hit.benchmark_id} by {hit.by}, {hit.similarity}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="+")
    parser.add_argument("--generated", type=int, default=10_000, help="problems of the train split to compare")
    parser.add_argument("--edition", action="append", default=[])
    args = parser.parse_args()
    benchmarks = {name: load_problems(name) for name in args.benchmarks}
    ours = list(generate(args.generated, 0))
    started = time.process_time()
    hits = list(find_hits(ours, benchmarks))
    print(f"{len(ours)} generated problems compared in {time.process_time() - started:.1f} s of CPU")
    for name, problems in benchmarks.items():
        own = [hit for hit in hits if hit.benchmark == name]
        pairs = Counter(f"{hit.id.partition('-')[0]} ~ {hit.benchmark_id} by {hit.by}" for hit in own)
        print(
            f"{name}\n  generated problems that overlap it: {len(own)}",
            *(f"    {n} {pair}" for pair, n in pairs.items()),
            sep="\n",
        )
        measure(name, problems)
    first = dict(list(benchmarks.items())[:1])
    for name in args.edition:
        whole = load_problems(name)
        found = [len(list(find_hits(rows, first))) for rows in (whole, [Problem(p.id, p.prompt) for p in whole])]
        print(f"{name}: found {found[0]} of {len(whole)}, and {found[1]} without their references")


if __name__ == "__main__":
    main()
