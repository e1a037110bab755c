"""The settings of a training stage, and their defaults."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.errors import InputError
from rtlgym.grading.settings import GraderSettings
from rtlgym.policies.tinker import SERVER_TIMEOUT
from rtlgym.rewards import Coefficients, Reward, coefficients_in
from rtlgym.runs.settings import Settings

Backend = Literal["trl", "tinker"]
LossFn = Literal["importance_sampling", "ppo"]
Schedule = Literal["constant", "linear"]
Tracker = Literal["tensorboard", "wandb"]


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Settings):
    """What every kind of stage takes."""

    kind: ClassVar[str]

    backend: Backend = "trl"
    steps: int | None = None
    epochs: float | None = None
    batch_size: int = 4
    max_tokens: int = 1024
    learning_rate: float
    lr_schedule: Schedule = "constant"
    lora_rank: int = 16
    load_in_4bit: bool = False
    save_every: int = 20
    eval_every: int = 50
    test_size: int = 32
    tasks: tuple[str, ...] = ()
    decontaminate: tuple[str, ...] = ()
    allow_untested: bool = False
    strict: bool = False
    simulator: str = GraderSettings.simulator
    report_to: Tracker | None = None
    renderer_name: str | None = None
    server_timeout: float = SERVER_TIMEOUT

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.steps is not None and self.epochs is not None:
            raise InputError("give --steps or --epochs, not both")
        self._require(1, "steps", "batch_size", "max_tokens", "lora_rank", "server_timeout")
        self._require(0, "epochs", "learning_rate", "save_every", "eval_every", "test_size")
        if self.epochs == 0:
            raise InputError("--epochs must be above 0")
        self.grader_settings()
        if self.load_in_4bit and self.backend == "tinker":
            raise InputError("--load-in-4bit is for a local model; Tinker holds its own weights")
        if self.renderer_name and self.backend != "tinker":
            raise InputError("--renderer-name is for --backend tinker; a local model uses its own chat template")

    @property
    def episode_settings(self) -> EpisodeSettings:
        return EpisodeSettings()

    def packages(self) -> dict[str, str]:
        """The packages that no extra installs, by the flag that needs each."""
        needed = {f"--report-to {self.report_to}": self.report_to} if self.report_to else {}
        return {**needed, **({"--load-in-4bit": "bitsandbytes"} if self.load_in_4bit else {})}

    def grader_settings(self) -> GraderSettings:
        """What the stage's grader must be made with."""
        return GraderSettings(strict=self.strict, simulator=self.simulator)

    @property
    def free_on_resume(self) -> tuple[str, ...]:
        """The settings that change no finished step. A fingerprint stands in for the path of the problems."""
        length = ("steps", "epochs") if self.lr_schedule == "constant" else ()
        return (
            "problems",
            "save_every",
            "eval_every",
            "max_error_share",
            "report_to",
            "server_timeout",
            "vllm",
            *length,
        )


@dataclass(frozen=True, kw_only=True)
class SftSettings(TrainSettings):
    kind: ClassVar[str] = "sft"

    learning_rate: float = 3e-4


@dataclass(frozen=True, kw_only=True)
class RlSettings(Coefficients, TrainSettings):
    kind: ClassVar[str] = "rl"

    learning_rate: float = 3e-5
    group_size: int = 8
    temperature: float = 1.0
    reward: str = Reward.name
    liberty: str | None = None
    max_error_share: float = 0.2
    max_turns: int | None = None
    agent: bool = False
    curriculum: bool = False
    hints: bool = False
    vllm: bool = False
    loss_fn: LossFn = "importance_sampling"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(2, "group_size")
        self._require(0.01, "temperature")
        self._require(0, "max_error_share", most=1)
        self._require(1, "max_turns")
        if self.vllm and self.backend == "tinker":
            raise InputError("--vllm is for a local model; Tinker does its own sampling")
        if self.agent and self.hints:
            raise InputError("--hints gives the start of an answer, which an --agent episode does not begin with")
        if self.backend == "tinker" and self.lr_schedule != "constant":
            raise InputError("on Tinker only SFT has a schedule for the learning rate; leave --lr-schedule out")

    @property
    def episode_settings(self) -> EpisodeSettings:
        return EpisodeSettings.of(self.max_turns, self.agent)

    def packages(self) -> dict[str, str]:
        return super().packages() | ({"--vllm": "vllm"} if self.vllm else {})

    def make_reward(self) -> Reward:
        return Reward(self.reward, **coefficients_in(vars(self)))

    def grader_settings(self) -> GraderSettings:
        return replace(super().grader_settings(), liberty=self.liberty).for_reward(self.make_reward())


@dataclass(frozen=True, kw_only=True)
class DistillSettings(RlSettings):
    kind: ClassVar[str] = "distill"

    teacher_model: str
    kl_coef: float = 1.0
    learning_rate: float = 1e-4

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(0, "kl_coef")
        if self.kl_coef == 0:
            raise InputError("--kl-coef must be above 0; `train rl` trains without a teacher")
