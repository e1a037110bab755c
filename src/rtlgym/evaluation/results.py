"""A finished evaluation, read back from its folder, and the conditions under which two can be set side by side."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.errors import InputError
from rtlgym.evaluation.scores import Tally, pass_at_k
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.progress import notice
from rtlgym.runs.folder import Run

_SHOWN_CHARS = 40


@dataclass(frozen=True)
class Result:
    folder: Path
    settings: Mapping[str, Any]
    """With the default of each setting that is newer than the folder."""
    summary: Mapping[str, Any]
    tallies: Mapping[str, Tally]
    """Of the problems that were answered."""

    @classmethod
    def read(cls, folder: Path) -> "Result":
        run = Run(folder.parent if folder.name == "summary.json" else folder)
        config, summary = run.config(), run.summary()
        if config is None or not config["kind"].startswith("eval"):
            inside = ", ".join(str(path) for path in sorted(folder.glob("*.eval")))
            raise InputError(f"{folder} is not a folder that `rtlgym eval` wrote" + f"; try {inside}" * bool(inside))
        if summary is None or summary["incomplete"]:
            raise InputError(f"the evaluation in {folder} is not finished; run its command again")
        tallies: dict[str, Tally] = defaultdict(Tally)
        for row in run.rollouts:
            tallies[row["id"]].add(row)
        if ungraded := summary["error"] + summary["unsupported"]:
            notice(f"{ungraded} samples in {folder} could not be graded, and count as failed.")
        return cls(run.path, EvalSettings.defaults() | config["settings"], summary, dict(tallies))

    @property
    def fewest_samples(self) -> int:
        return min(tally.samples for tally in self.tallies.values())

    @property
    def protocol(self) -> str:
        return self.summary.get("protocol", "rtlgym")

    def scores(self, k: int) -> dict[str, float]:
        if self.fewest_samples < k:
            raise InputError(
                f"pass@{k} needs {k} samples a problem, and {self.folder} has only {self.fewest_samples} for some"
            )
        return {id: pass_at_k(tally.samples, tally.passed, k) for id, tally in self.tallies.items()}

    def conditions(self) -> dict[str, Any]:
        """What moves a score besides the model. A file of answers does not tell how they were drawn."""
        settings = self.settings
        graded = {"protocol": self.protocol, "simulator": settings["simulator"], "--strict": settings["strict"]}
        if "answers" in settings:
            return graded
        return graded | {
            "number of turns": EpisodeSettings.of(settings["max_turns"], settings["agent"]).max_turns,
            "--agent": settings["agent"],
            "temperature": "the server's"
            if "temperature" in self.summary.get("omitted", ())
            else settings["temperature"],
            "top-p": settings["top_p"] or 1.0,
            "token limit": settings["max_tokens"],
            "switch for thinking": settings["thinking"],
            "thinking budget": settings["thinking_budget"],
            "system prompt": settings["system_prompt"] or None,
            "prompt template": settings["prompt_template"],
            "--extra-body": settings["extra_body"] or None,
        }


def differences(results: Mapping[str, Result]) -> list[str]:
    """One warning for each condition in which the named results differ."""
    seen: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, result in results.items():
        for condition, value in result.conditions().items():
            text = f"{value:g}" if isinstance(value, float) else "unset" if value is None else str(value)
            seen[condition][text].append(name)
    return [
        f"Warning: the {condition.removeprefix('--')}{' setting' * condition.startswith('--')} differs: "
        + "; ".join(f"{_shorten(value)} in {', '.join(names)}" for value, names in values.items())
        + "."
        for condition, values in seen.items()
        if len(values) > 1
    ]


def _shorten(value: str) -> str:
    line = " ".join(value.split())
    return line if len(line) <= _SHOWN_CHARS else f"{line[:_SHOWN_CHARS]}..."
