"""The top of the report: what was run, and where the reports of the other stages are."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rtlgym.errors import InputError
from rtlgym.report.nesting import children, is_made_of_runs
from rtlgym.runs.folder import Run

# A setting that is off is left out.
_MAIN_SETTINGS = (
    *("teacher_model", "answers", "problems", "tasks", "count", "samples", "rounds", "steps", "epochs", "batch_size"),
    *("group_size", "learning_rate", "lora_rank", "full_finetune", "reward", "kl_coef", "temperature", "top_p"),
    *("max_tokens", "max_turns", "agent", "hints", "curriculum", "strict"),
)


def main_settings(config: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Lines of settings by their titles. The first has no title, and names the model and the protocol."""
    settings = config["settings"]
    tables = dict(_tables_of_recipe(settings)) if config["kind"] == "recipe" else {config["kind"]: settings}
    protocols = sorted({table.get("protocol", "rtlgym") for table in tables.values()})
    model = _model_of(config)
    lines = {
        "": {
            "model": model,
            "trained from": model and _first_model(model),
            "protocol": protocols,
            "seeds": settings.get("seeds"),
        }
    }
    for title, table in tables.items():
        names = [*_MAIN_SETTINGS, *["protocol"] * (len(protocols) > 1)]
        lines[title] = {"control for": settings.get("controls", {}).get(title)} | {
            name: table.get(name) for name in names if name != "lora_rank" or not table.get("full_finetune")
        }
    return {title: _in_words(line) for title, line in lines.items()}


def _model_of(config: Mapping[str, Any]) -> str | None:
    return config["settings"].get("model_name") or config["settings"].get("model")


def _first_model(model: str) -> str | None:
    """A checkpoint's path says little, so this follows it back through the runs that led to it."""
    models = [model]
    with suppress(OSError, InputError):
        while (folder := Path(models[-1]).parent).name == "checkpoints" and (config := Run(folder.parent).config()):
            if not (earlier := _model_of(config)) or earlier in models:  # A renamed folder can name itself.
                return None
            models.append(earlier)
    return models[-1] if len(models) > 1 else None


def _tables_of_recipe(settings: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """A recipe stores its settings flat, as `sft.steps`."""
    stages = [name for name, _ in settings.get("stages", ())]
    for title in (*stages, "eval", *(f"[also.{name}]" for name in settings.get("also", ()))):
        own = {key.rpartition(".")[2]: value for key, value in settings.items() if key.rpartition(".")[0] == title}
        yield title.strip("[]"), own


def _in_words(settings: Mapping[str, Any]) -> dict[str, str]:
    def word(value: Any) -> str:
        return "yes" if value is True else ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    shown = {name: value for name, value in settings.items() if value or (name, value) == ("temperature", 0)}
    return {name.replace("_", " "): word(value) for name, value in shown.items()}


def related_reports(run: Run, here: Path, coming: Collection[Run]) -> dict[str, list[tuple[str, str | None]]]:
    """Lines of names, each with the address of its report as seen from `here`. The report in `here` has no address.

    A run is left out unless it has a report, or is among those whose reports are `coming`.
    """

    def link(other: Run) -> tuple[str, str | None]:
        address = quote(os.fsencode(os.path.relpath(other.path / "report.html", here)))
        return other.path.name, None if other.path == here else address

    parent = Run(run.path.parent)
    around = {"Part of": [parent], "Beside it": children(parent)} if is_made_of_runs(parent) else {}
    lines = {
        title: [link(other) for other in runs if other in coming or (other.path / "report.html").exists()]
        for title, runs in (around | {"Its parts": children(run)}).items()
    }
    return {title: links for title, links in lines.items() if links}
