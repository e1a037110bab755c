"""The run folder, as docs/run-folder.md describes it: reading one, and claiming one to write to.

Whatever a checkpoint's row or a summary stands for is flushed to the device before that row or summary is written.
"""

import json
import platform
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rtlgym.atomic_write import atomic_write, flush
from rtlgym.errors import InputError, RtlgymError, mentions_full_disk
from rtlgym.progress import notice
from rtlgym.runs.log import Log

FORMAT_VERSION = 1

_PACKAGES = (
    "rtlgym",
    "pyslang",
    "torch",
    "transformers",
    "trl",
    "peft",
    "accelerate",
    "datasets",
    "tinker",
    "tinker-cookbook",
)


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint that was written to its end."""

    step: int
    path: Path


@dataclass(frozen=True)
class Run:
    """The files of one training stage, evaluation or recipe."""

    path: Path

    @property
    def metrics(self) -> Log:
        return Log(self.path / "metrics.jsonl")

    @property
    def rollouts(self) -> Log:
        return Log(self.path / "rollouts.jsonl")

    @property
    def held_out(self) -> Log:
        """A training stage's replies to its held-out problems."""
        return Log(self.path / "held_out.jsonl")

    @property
    def checkpoints(self) -> Log:
        return Log(self.path / "checkpoints.jsonl")

    @property
    def summary_path(self) -> Path:
        return self.path / "summary.json"

    def config(self) -> dict[str, Any] | None:
        """The content of `config.json`, or None if this is no run folder."""
        try:
            config = json.loads((self.path / "config.json").read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        if not isinstance(config, dict) or not config.keys() >= {"format_version", "kind", "settings"}:
            return None
        if config["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer rtlgym; upgrade rtlgym to open it")
        return config

    def stored_settings(self) -> dict[str, Any]:
        """The settings that a resume must keep. A run that has no results yet has none."""
        config = self.config()
        return config["settings"] if config and _has_results_within(self) else {}

    def summary(self) -> dict[str, Any] | None:
        """The content of `summary.json`, which is written last."""
        try:
            return json.loads(self.summary_path.read_bytes()) if self.summary_path.exists() else None
        except ValueError as error:
            raise InputError(f"{self.summary_path} is damaged: {error}. Delete it, and run its command again") from None

    def write_summary(self, summary: Mapping[str, Any]) -> None:
        self._flush_logs()
        _replace(self.summary_path, summary)

    def kept_checkpoints(self) -> list[Checkpoint]:
        saved = (Checkpoint(row["step"], self.path / row["path"]) for row in self.checkpoints)
        return [checkpoint for checkpoint in saved if checkpoint.path.is_dir()]

    def last_checkpoint(self) -> Checkpoint | None:
        return next(reversed(self.kept_checkpoints()), None)

    def add_checkpoint(self, step: int, path: Path, **more: float) -> None:
        """Call this once all of the checkpoint's files are written."""
        relative = path.relative_to(self.path)
        flush(*path.rglob("*"), path, *(self.path / parent for parent in relative.parents[:-1]))
        self._flush_logs()
        self.checkpoints.append([{"step": step, "path": relative.as_posix(), **more}])
        flush(self.checkpoints.path, self.path)

    def limit_checkpoints(self, count: int | None, chosen: Checkpoint | None = None) -> None:
        """Remove all but the newest `count` and the `chosen` one. Their rows stay, for the CPU time that they hold.

        A save that was cut short goes too: it has no row, and is newer than the last whole checkpoint.
        Links stay too, as does whatever lies outside `checkpoints/` or has another owner than the newest checkpoint.
        """
        folder = self.path / "checkpoints"
        if not count or folder.is_symlink() or not (kept := self.kept_checkpoints()):
            return
        # A process that was killed may have left the newest row unflushed, or a removal unfinished.
        flush(self.checkpoints.path, self.path)
        for unfinished in folder.glob(".checkpoint-*.removed"):
            shutil.rmtree(unfinished, ignore_errors=True)
        newest = kept[-1].path.stat()
        unlisted = set(folder.glob("checkpoint-*")) - {checkpoint.path for checkpoint in kept}
        cut_short = [
            path
            for path in unlisted
            if path.name.removeprefix("checkpoint-").isdigit() and path.lstat().st_mtime >= newest.st_mtime
        ]
        for path in (*(old.path for old in kept[:-count] if old != chosen), *cut_short):
            if path.parent == folder and not path.is_symlink() and path.stat().st_uid == newest.st_uid:
                remove_checkpoint(path)

    def cpu_seconds(self) -> float:
        """Of the local training steps that were kept."""
        return sum(row.get("cpu_seconds", 0) for row in self.checkpoints)

    def rewind(self) -> Checkpoint | None:
        """Go back to the last checkpoint. The steps after it run again, so their rows go."""
        checkpoint = self.last_checkpoint()
        if (rows := list(self.checkpoints)) and not (self.path / rows[-1]["path"]).is_dir():
            raise InputError(
                f"{self.path} cannot resume: its last checkpoint, {rows[-1]['path']}, is gone. Choose another folder, "
                f"or remove that line from {self.checkpoints.path.name} to repeat the steps since the one before"
            )
        step = checkpoint.step if checkpoint else -1  # With no checkpoint, the score at step 0 is made again too.
        for log in self._logs:
            log.keep_while(lambda row: row["step"] <= step)
        return checkpoint

    def has_results(self) -> bool:
        files = (self.metrics.path, self.rollouts.path, self.checkpoints.path, self.summary_path)
        return any(file.exists() and file.stat().st_size for file in files)

    @property
    def _logs(self) -> tuple[Log, ...]:
        return self.checkpoints, self.metrics, self.rollouts, self.held_out

    def _flush_logs(self) -> None:
        flush(*(log.path for log in self._logs), self.path)


def remove_checkpoint(path: Path) -> None:
    """It first loses its name, so that a half-removed checkpoint is never taken for a whole one."""
    doomed = path.rename(path.with_name(f".{path.name}.removed"))
    flush(doomed.parent)
    shutil.rmtree(doomed, ignore_errors=True)


def model_folder(path: Path) -> Path:
    """As the name of a model, a run folder stands for its last checkpoint, and any other path for itself."""
    run = Run(path)
    if not run.config():
        return path
    checkpoint = run.last_checkpoint()
    if checkpoint is None:
        raise InputError(f"the run folder {path} has no checkpoint")
    return checkpoint.path


@contextmanager
def claim(
    path: Path,
    kind: str,
    settings: Mapping[str, Any],
    tools: Mapping[str, str],
    free: Collection[str] = (),
    wait: float = 0,
    defaults: Mapping[str, Any] | None = None,
    tidy: Callable[[Run], None] | None = None,
) -> Iterator[Run]:
    """Start or resume the run at `path`, and keep other processes out of it.

    A run resumes only under the settings that it began with, except for those named in `free`. A setting that is
    newer than the run must have its value in `defaults`, or be off if it has none there. Another process gets `wait`
    seconds to leave. `tidy` runs once the settings are accepted, and before anything is written, since the
    disk may be full.
    """
    run = Run(path)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, and a run needs a folder")
    if run.config() is None and ((path / "config.json").exists() or run.has_results()):
        raise InputError(f"{path} holds files that a run would overwrite, and is no run folder; choose another folder")
    new_folders = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
    flush(*(folder.parent for folder in new_folders or [path]))
    try:
        lock = FileLock(path / ".lock").acquire(timeout=wait)
    except Timeout:
        raise InputError(f"another process is writing to {path}; wait for it, or choose another folder") from None
    with lock, _resumable(path):
        settings, defaults = json.loads(json.dumps([settings, defaults or {}]))
        config = run.config()
        if config and _has_results_within(run):
            newer = {name: defaults.get(name, None if value else value) for name, value in settings.items()}
            _refuse_changes(path, config | {"settings": newer | config["settings"]}, kind, settings, free)
            _record_new_tools(run, config, tools)
        else:
            config = {"format_version": FORMAT_VERSION, "kind": kind, "versions": _package_versions() | dict(tools)}
        if tidy:
            tidy(run)
        _replace(path / "config.json", config | {"settings": settings})
        yield run


@contextmanager
def _resumable(path: Path) -> Iterator[None]:
    """Say what to do after Ctrl-C or a full disk. torch's own error for the second does not name it."""
    try:
        yield
    except KeyboardInterrupt:
        if not Run(path.parent).config():
            notice(f"Stopped. The same command resumes {path}.")
        raise
    except RtlgymError:
        raise
    except Exception as error:
        if not mentions_full_disk(str(error)) and shutil.disk_usage(path).free:
            raise
        cause = str(error).partition("\n")[0]
        raise RtlgymError(
            f"{path} stopped on a full disk ({cause}). Make room, and the same command resumes"
        ) from error


def _has_results_within(run: Run) -> bool:
    """A recipe's first results are in the folders of its stages."""
    return run.has_results() or any(_has_results_within(Run(file.parent)) for file in run.path.glob("*/config.json"))


def _refuse_changes(
    path: Path, config: Mapping[str, Any], kind: str, settings: Mapping[str, Any], free: Collection[str]
) -> None:
    if config["kind"] != kind:
        raise InputError(f"{path} holds a run of another kind ({config['kind']}); choose another folder")
    changes = [
        f"{name} was {json.dumps(old)} and is now {json.dumps(settings.get(name))}"
        for name, old in config["settings"].items()
        if name not in free and settings.get(name) != old
    ]
    if changes:
        raise InputError(
            f"{path} holds a run with other settings: {'; '.join(changes)}. "
            "Use its settings to resume it, or choose another folder"
        )


def _record_new_tools(run: Run, config: dict[str, Any], tools: Mapping[str, str]) -> None:
    """Another version of a tool may judge a design otherwise. `versions` stays what the run began with."""
    used = dict(config.get("versions", {}))
    for change in config.get("version_changes", ()):
        used |= change["versions"]
    changed = {name: version for name, version in tools.items() if used.get(name, version) != version}
    if not changed:
        return
    causes = "; ".join(f"{name} was {used[name]} and is now {version}" for name, version in changed.items())
    notice(
        f"Warning: {run.path} resumes under other tools, so its verdicts may differ from here on: {causes}. "
        "config.json records this."
    )
    checkpoint = run.last_checkpoint()
    change = {"after_step": checkpoint.step if checkpoint else None, "versions": changed}
    config.setdefault("version_changes", []).append(change)


def _package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _replace(path: Path, content: Mapping[str, Any]) -> None:
    with atomic_write(path, durable=True) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
