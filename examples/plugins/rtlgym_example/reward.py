"""A reward: 1 for a pass, and up to a half for the checks that a design passes beyond those that a constant does."""

from rtlgym import Verdict


def progress(verdict: Verdict) -> float:
    if verdict.passed:
        return 1.0
    gained, possible = verdict.checks_passed - verdict.baseline, verdict.checks_total - verdict.baseline
    return 0.5 * gained / possible if gained > 0 and possible > 0 else 0.0
