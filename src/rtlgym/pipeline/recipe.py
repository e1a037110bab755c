"""Reading a recipe: a TOML file, or the name of one that ships in `recipes/`."""

import json
import tomllib
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from rtlgym.errors import InputError
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.formats.files import read_text
from rtlgym.pipeline.rounds import RoundsSettings
from rtlgym.runs.folder import Run, claim
from rtlgym.training.backends import BackendName
from rtlgym.training.settings import DistillSettings, RlSettings, SftSettings, TrainSettings

BASE = "base"
"""The name of the model before the first stage."""
EVAL = "eval"
"""The name of the first evaluation."""

T = TypeVar("T")

_SHIPPED = Path(__file__).with_name("recipes")
_KINDS = {settings.kind: settings for settings in (SftSettings, RlSettings, DistillSettings, RoundsSettings)}


@dataclass(frozen=True)
class Recipe:
    """Each stage, by its name, trains the model that the one before it left. A control stands aside."""

    model_name: str
    eval: EvalSettings
    stages: dict[str, TrainSettings]
    also: dict[str, EvalSettings] = field(default_factory=dict)
    validation: EvalSettings | None = None
    controls: dict[str, str] = field(default_factory=dict)
    """For each stage that is a control, the stage whose start and CPU time it has."""
    seeds: tuple[int, ...] = ()

    @property
    def evaluations(self) -> dict[str, EvalSettings]:
        return {EVAL: self.eval, **self.also}

    def before(self, stage: str) -> str:
        """The stage whose model this one trains, or `BASE`."""
        line = [BASE, *(name for name in self.stages if name not in self.controls)]
        return line[line.index(self.controls.get(stage, stage)) - 1]

    def rivals_of(self, stage: str) -> list[str]:
        """What a stage should beat: the model before it, and its controls."""
        return [self.before(stage), *(name for name, matched in self.controls.items() if matched == stage)]

    def for_seed(self, seed: int) -> "Recipe":
        stages = {name: replace(stage, seed=stage.seed + seed) for name, stage in self.stages.items()}
        return replace(self, stages=stages, seeds=())

    def keeping_splits(self, stored: Mapping[str, Any]) -> "Recipe":
        """With each stage split as in the run that has the `stored` settings."""
        stages = {
            name: stage.keeping_split(
                {k: stored[key] for k in ("seed", "split_seed") if (key := f"{name}.{k}") in stored}
            )
            for name, stage in self.stages.items()
        }
        return replace(self, stages=stages)

    def claim(self, folder: Path, tools: Mapping[str, str], wait: float = 0) -> AbstractContextManager[Run]:
        """Start or resume in `folder`. The settings are stored flat, so that a refusal names the one that changed."""
        stored: dict[str, Any] = {
            "model_name": self.model_name,
            "stages": [[name, s.kind] for name, s in self.stages.items()],
        }
        defaults: dict[str, Any] = {}
        tables = {EVAL: self.eval, **self.stages} | {f"[also.{name}]": s for name, s in self.also.items()}
        for title, settings in (tables | ({"[validation]": self.validation} if self.validation else {})).items():
            stored |= {f"{title}.{name}": value for name, value in asdict(settings).items()}
            defaults |= {f"{title}.{name}": value for name, value in settings.defaults().items()}
        # An earlier run has no `split_seed`, and its stages' fingerprints guard their splits.
        defaults |= {f"{name}.split_seed": stage.split_seed for name, stage in self.stages.items()}
        more = {"also": [*self.also], "validation": bool(self.validation), "controls": self.controls}
        free = [f"{name}.keep_checkpoints" for name in self.stages]
        stored |= more | {"seeds": self.seeds}
        return claim(folder, "recipe", stored, tools, free, wait, defaults, tidy=self._limit_checkpoints)

    def _limit_checkpoints(self, run: Run) -> None:
        """Validation may choose any checkpoint, so with it this waits for the summary, which names the choice."""
        summary = run.summary() or {}
        for name, stage in self.stages.items():
            if summary or not self.validation:
                trained, step = Run(run.path / name), summary.get(name, {}).get("step")
                chosen = next((kept for kept in trained.kept_checkpoints() if kept.step == step), None)
                trained.limit_checkpoints(stage.keep_checkpoints, chosen)


_Name = Annotated[str, Field(pattern=r"^\w[\w-]*$")]


class _Stage(BaseModel):
    model_config = ConfigDict(extra="allow")

    kind: Literal["sft", "rl", "distill", "rounds"]
    name: _Name | None = None
    control_for: Annotated[str | None, Field(validation_alias=AliasChoices("control_for", "control-for"))] = None


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model_name: str
    backend: BackendName = "trl"
    renderer_name: str | None = None
    load_in_bf16: bool = False
    seeds: list[Annotated[int, Field(ge=0, le=2**31)]] = []
    eval: dict[str, Any]
    also: dict[_Name, dict[str, Any]] = {}
    validation: dict[str, Any] | None = None
    stage: Annotated[list[_Stage], Field(min_length=1)]


def read_recipe(name: str) -> Recipe:
    shipped = {file.stem: file for file in sorted(_SHIPPED.glob("*.toml"))}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"no recipe {name!r}: it is not a file, and the shipped recipes are {', '.join(shipped)}")
    try:
        file = _validate(_File, tomllib.loads(read_text(path)), str(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    shared = file.model_dump(include={"backend", "renderer_name", "load_in_bf16"})

    def settings(kind: type[T], table: dict[str, Any], where: str) -> T:
        if misplaced := [key for key in table if key.replace("-", "_") in (*shared, "base_url")]:
            cure = "put it at the top of the file" if misplaced[0].replace("-", "_") in shared else "leave it out"
            raise InputError(f"{where}: `{misplaced[0]}`: one model goes through the whole recipe, so {cure}")
        return _validate(kind, table | shared, where)

    if len(set(file.seeds)) < len(file.seeds):
        raise InputError(f"{path}: `seeds`: a seed is given twice")
    if EVAL in file.also:
        raise InputError(f"{path}, [also.{EVAL}]: that name is taken")
    stages: dict[str, TrainSettings] = {}
    controls: dict[str, str] = {}
    for number, stage in enumerate(file.stage, 1):
        title, where = stage.name or stage.kind, f"{path}, stage {number}"
        if title in (BASE, *stages):
            raise InputError(f"{where}: the name {title!r} is taken; give the stage a `name` of its own")
        new = settings(_KINDS[stage.kind], _as_flags(stage.model_extra or {}), where)
        if stage.control_for is not None:
            _check_control(new, stage.control_for, {k: v for k, v in stages.items() if k not in controls}, where)
            controls[title] = stage.control_for
        stages[title] = new
    first = settings(EvalSettings, file.eval, f"{path}, [eval]")
    also = {name: settings(EvalSettings, table, f"{path}, [also.{name}]") for name, table in file.also.items()}
    validation = None
    if file.validation is not None:
        validation = settings(EvalSettings, {"split": "train"} | file.validation, f"{path}, [validation]")
    return Recipe(file.model_name, first, stages, also, validation, controls, tuple(file.seeds))


def _as_flags(table: dict[str, Any]) -> dict[str, Any]:
    """`replay` may be one source, as `problems` may, and `trl` may be a table."""
    table = dict(table)
    if isinstance(table.get("replay"), str):
        table["replay"] = [table["replay"]]
    if isinstance(table.get("trl"), dict):
        table["trl"] = [f"{name}={json.dumps(value, default=str)}" for name, value in table["trl"].items()]
    return table


def _check_control(control: TrainSettings, of: str, earlier: dict[str, TrainSettings], where: str) -> None:
    """The SFT stage before the one that is matched tells how long a step of SFT takes."""
    after_sft = [name for name, before in zip([*earlier][1:], earlier.values(), strict=False) if before.kind == "sft"]
    if of not in after_sft or earlier[of].kind == "rounds":
        raise InputError(f"{where}: `control_for` must name an earlier stage that follows an `sft` one, not rounds")
    if control.kind != "sft" or control.backend != "trl" or control.steps or control.epochs:
        raise InputError(f"{where}: a control is a local `sft` stage, and its CPU time sets its `steps` and `epochs`")


def _validate(kind: type[T], table: dict[str, Any], where: str) -> T:
    """Keys may be typed with `-` or `_`, as flags may."""
    try:
        return TypeAdapter(kind).validate_python({key.replace("-", "_"): value for key, value in table.items()})
    except ValidationError as error:
        causes = []
        for fault in error.errors():
            key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
            unknown = fault["type"] in ("extra_forbidden", "unexpected_keyword_argument")
            cause = "no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
            causes.append(f"`{key}`: {cause}" if key else cause)
        raise InputError(f"{where}: {'; '.join(causes)}") from error
