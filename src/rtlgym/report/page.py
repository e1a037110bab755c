"""Writing the page. It holds the runs as JSON, and its script builds every element from that as text."""

import base64
import hashlib
import os
import time
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, Template

from rtlgym.atomic_write import atomic_write
from rtlgym.errors import InputError
from rtlgym.progress import notice
from rtlgym.report.content import gather
from rtlgym.report.nesting import is_made_of_runs, runs_within
from rtlgym.runs.folder import Run

_FILES = Path(__file__).with_name("templates")
_SCRIPTS = (
    *("elements", "address", "chart", "curves", "scores", "causes"),
    *("search", "list", "waveform", "difference", "detail", "rollouts", "main"),
)
_SECONDS_BETWEEN, _TIMES_ITS_COST = 20, 50
_next_refresh: dict[Path, float] = {}


def write_report(folders: Sequence[Path]) -> list[str]:
    """Write `report.html` into the first of `folders` and into each run inside it, and return the first's warnings."""
    for folder in folders:
        if Run(folder).config() is None:
            raise InputError(f"{folder} is not a run folder: it has no config.json of `rtlgym train`, `eval` or `run`")
    runs = list(dict.fromkeys(Run(folder.resolve()) for folder in folders))
    _, *inside = coming = list(runs_within(runs[0]))
    for run in inside:
        _write_page([run], coming)
    return _write_page(runs)


def refresh(run: Run, force: bool = False) -> None:
    """Bring a run's report up to date, and those of the recipe around it, in at most a fiftieth of the time."""
    start = time.monotonic()
    if not force and start < _next_refresh.setdefault(run.path, start + _SECONDS_BETWEEN):
        return
    warnings = write_report([run.path])
    for folder in run.path.resolve().parents:
        if not is_made_of_runs(Run(folder)):
            break
        _write_page([Run(folder)])
    _next_refresh[run.path] = start + max(_SECONDS_BETWEEN, _TIMES_ITS_COST * (time.monotonic() - start))
    for warning in warnings if force else ():
        notice(f"Warning: {warning}")


def _write_page(runs: Sequence[Run], coming: Collection[Run] = ()) -> list[str]:
    content = gather(runs, coming)
    with atomic_write(runs[0].path / "report.html", writer=str(os.getpid())) as draft:
        draft.write_text(_template().render(content), encoding="utf-8")
    return content["warnings"]


@cache
def _template() -> Template:
    script = "\n".join((_FILES / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates = Environment(loader=PackageLoader("rtlgym.report"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("report.html", globals={"script": script, "script_hash": digest})
