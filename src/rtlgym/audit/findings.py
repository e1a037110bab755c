"""What the audit found of one problem, and which findings keep it out of training."""

from dataclasses import asdict, dataclass, field

from rtlgym.verdict import Coverage

_NOTES = frozenset({"weak-test", "low-coverage", "no-stub", "own-test-skipped", "mutants-left-out", "reply-fails"})
"""Every other cause makes a problem not usable."""

FIRST_RELEASE_CAUSES = frozenset(
    {
        *("unsupported", "no-prompt", "no-test", "error", "reference-invalid", "needs-testbench", "reference-fails"),
        *("stub-passes", "unchanged-passes", "unnamed", "unstable"),
    }
)
"""Those that made a problem not usable in release 0.1, whose runs resume with the problems that they had."""


@dataclass
class Audit:
    """What was found. None stands for a question that could not be put."""

    id: str
    causes: dict[str, str] = field(default_factory=dict)
    reference_passes: bool | None = None
    stub_passes: bool | None = None
    unchanged_passes: bool | None = None
    stable: bool | None = None
    mutants_caught: int = 0
    mutants_total: int = 0
    coverage: Coverage | None = None

    @property
    def usable(self) -> bool:
        return self.causes.keys() <= _NOTES

    @property
    def findings(self) -> list[str]:
        return [f"{cause}: {detail}" for cause, detail in self.causes.items()]

    @property
    def main_cause(self) -> str | None:
        """The first that makes the problem not usable."""
        return next((cause for cause in self.causes if cause not in _NOTES), None)

    @property
    def reason(self) -> str | None:
        """Why the problem is not usable, in words that others with the same fault share."""
        cause = self.main_cause
        return f"{cause} ({self.causes[cause]})" if cause == "unsupported" else cause

    def to_dict(self) -> dict[str, object]:
        facts = {name: value for name, value in asdict(self).items() if name != "causes"}
        return {"id": self.id, "usable": self.usable, "findings": self.findings, **facts}
