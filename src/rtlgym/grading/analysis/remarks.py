"""The facts that `GraderSettings` add to a verdict, in words.

They stay out of `feedback`, so that the reward that is chosen never changes it.
"""

from rtlgym.verdict import Coverage, Quality, Verdict

_UNITS = {"area": "", "delay": " ns", "power": " uW"}


def remarks(verdict: Verdict) -> list[str]:
    lines = []
    if verdict.proof and verdict.passed:
        lines.append(f"{verdict.proof.result}: {verdict.proof.detail}")
    if verdict.structure:
        lines += [
            f"{flaw.kind}: {flaw.message}{' (The reference has one too.)' if flaw.in_reference else ''}"
            for flaw in verdict.structure.flaws
        ] or ["structure: nothing found"]
    if verdict.quality:
        lines.append(f"quality: {_quality(verdict.quality)}")
    if verdict.coverage:
        lines.append(f"coverage: {_coverage(verdict.coverage)}")
    return lines


def _quality(quality: Quality) -> str:
    figures = [
        f"{name} {figure:g}{unit}" + (f" ({quality.relative[name]:.2f}x)" if name in quality.relative else "")
        for name, unit in _UNITS.items()
        if (figure := getattr(quality, name)) is not None
    ]
    return f"{', '.join(figures)} in {quality.library}. {quality.note}".rstrip() if figures else quality.note


def _coverage(coverage: Coverage) -> str:
    shares = {"lines": coverage.line, "toggles": coverage.toggle}
    parts = [f"{share:.0%} of {name}" for name, share in shares.items() if share is not None]
    missed = f"; never run: line {', '.join(map(str, coverage.missed_lines))}" if coverage.missed_lines else ""
    return ", ".join(parts) + missed + coverage.note
