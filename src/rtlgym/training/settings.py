"""The settings of a training stage, and their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.errors import InputError
from rtlgym.grading.settings import GraderSettings
from rtlgym.policies.policy import Sampling, check_sampling
from rtlgym.policies.tinker import SERVER_TIMEOUT
from rtlgym.rewards import Coefficients, Reward, coefficients_in
from rtlgym.runs.settings import Settings
from rtlgym.training.backends import BackendName

LossFn = Literal["importance_sampling", "ppo", "grpo", "dapo", "dr_grpo", "cispo", "gspo"]
Schedule = Literal["constant", "linear", "cosine"]
Tracker = Literal["tensorboard", "wandb"]

# The settings that one back end lacks, each with the reason.
_NOT_ON = {
    "tinker": {
        **dict.fromkeys(("load_in_4bit", "load_in_bf16"), "is for a local model; Tinker holds its own weights"),
        "full_finetune": "is for a local model; Tinker trains only LoRA adapters",
        "cpu_bf16": "is for a local model; Tinker chooses its own precision",
        "micro_batch_size": "is for a local model; Tinker splits a batch by itself",
        "trl": "is for a local model, which TRL trains",
        "keep_checkpoints": "is for a local model; Tinker's checkpoints are on its server, so raise --save-every",
        **dict.fromkeys(("vllm", "vllm_url", "vllm_memory"), "is for a local model; Tinker does its own sampling"),
    },
    "trl": {"renderer_name": "is for --backend tinker; a local model uses its own chat template"},
}


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Settings):
    """What every kind of stage takes."""

    kind: ClassVar[str]

    problems: str | tuple[str, ...]  # type: ignore[assignment]
    """One source, or a mix of several."""
    backend: BackendName = "trl"
    steps: int | None = None
    epochs: float | None = None
    batch_size: int = 4
    micro_batch_size: int | None = None
    max_tokens: int = 1024
    system_prompt: str | None = None
    thinking: bool | None = None
    thinking_budget: int | None = None
    top_p: float | None = None
    learning_rate: float
    lr_schedule: Schedule = "constant"
    warmup_steps: float = 0
    """Below 1, a share of the steps."""
    port_comments: bool = False
    lora_rank: int = 16
    full_finetune: bool = False
    load_in_4bit: bool = False
    load_in_bf16: bool = False
    cpu_bf16: bool | None = None
    """None leaves it to the back end."""
    trl: tuple[str, ...] = ()
    """Fields of TRL's configuration, as `NAME=VALUE`."""
    save_every: int = 20
    keep_checkpoints: int | None = None
    eval_every: int = 50
    test_size: int = 32
    split_seed: int | None = None
    """None until `keeping_split` has seen the run folder."""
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
        if not self.problems:
            raise InputError("--problems must name a source")
        if not isinstance(self.problems, str) and len(self.problems) == 1:
            object.__setattr__(self, "problems", self.problems[0])  # As earlier runs stored it.
        if self.steps is not None and self.epochs is not None:
            raise InputError("give --steps or --epochs, not both")
        self._require(1, "steps", "batch_size", "micro_batch_size", "max_tokens", "lora_rank", "server_timeout")
        self._require(0, "epochs", "learning_rate", "warmup_steps", "save_every", "eval_every", "test_size")
        self._require(0, "split_seed")
        self._require(1, "keep_checkpoints")
        if self.epochs == 0:
            raise InputError("--epochs must be above 0")
        check_sampling(self.max_tokens, self.top_p, self.thinking_budget)
        self.grader_settings()
        for name, reason in _NOT_ON[self.backend].items():
            if getattr(self, name, None):
                raise InputError(f"--{name.replace('_', '-')} {reason}")
        if self.full_finetune and self.load_in_4bit:
            raise InputError("--full-finetune cannot train weights that --load-in-4bit has rounded; leave one out")

    def keeping_split(self, stored: Mapping[str, Any]) -> Self:
        """With the split of the run that has the `stored` settings. Runs from before `split_seed` split by `seed`."""
        if self.split_seed is not None:
            return self
        return replace(self, split_seed=stored.get("split_seed", stored.get("seed")) or 0)

    @property
    def episode_settings(self) -> EpisodeSettings:
        return EpisodeSettings(system_prompt=self.system_prompt, thinking=self.thinking)

    @property
    def greedy(self) -> Sampling:
        """How held-out problems are answered."""
        return Sampling(self.max_tokens, temperature=0, seed=0, thinking_budget=self.thinking_budget)

    def packages(self) -> dict[str, str]:
        """The packages that the `train` extra does not install, by the flag that needs each."""
        needed = {f"--report-to {self.report_to}": self.report_to} if self.report_to else {}
        return {**needed, **({"--load-in-4bit": "bitsandbytes"} if self.load_in_4bit else {})}

    def grader_settings(self) -> GraderSettings:
        """What the stage's grader must be made with."""
        return GraderSettings(strict=self.strict, simulator=self.simulator)

    @property
    def free_on_resume(self) -> tuple[str, ...]:
        """The settings that change no finished step. A fingerprint stands in for the problems and their split."""
        passed = any(item.strip().replace("-", "_").startswith("lr_scheduler_type") for item in self.trl)
        rate_depends_on_length = self.lr_schedule != "constant" or passed or 0 < self.warmup_steps < 1
        length = () if rate_depends_on_length else ("steps", "epochs")
        problems = ("problems", "replay", "split_seed", "first_release_audit")
        logging = ("save_every", "keep_checkpoints", "eval_every", "max_error_share", "report_to")
        machine = ("server_timeout", "vllm", "vllm_url", "vllm_memory", "micro_batch_size", "cpu_bf16")
        return (*length, *problems, *logging, *machine)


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
    resample: int = 0
    replay: tuple[str, ...] = ()
    replay_size: int | None = None
    replay_coef: float = 1.0
    kl_coef: float = 0.0
    loss_fn: LossFn = "importance_sampling"
    updates_per_step: int = 1
    clip_low: float | None = None
    clip_high: float | None = None
    mask_overlong: bool = False
    overlong_penalty: float = 0.0
    overlong_buffer: int = 0
    vllm: bool = False
    vllm_url: str | None = None
    vllm_memory: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(2, "group_size")
        self._require(0.01, "temperature")
        self._require(0, "max_error_share", "clip_low", most=1)
        self._require(0.01, "vllm_memory", most=1)
        self._require(1, "max_turns", "replay_size", "updates_per_step")
        self._require(0, "resample", "replay_coef", "kl_coef", "clip_high", "overlong_penalty")
        self._require(0, "overlong_buffer", most=self.max_tokens)
        for name, needed in (
            ("overlong_buffer", "overlong_penalty"),
            ("replay_size", "replay"),
            ("replay_coef", "replay"),
            ("vllm_memory", "vllm"),
        ):
            if getattr(self, name) != getattr(RlSettings, name) and not getattr(self, needed):
                raise InputError(f"--{name} does nothing without --{needed}".replace("_", "-"))
        if self.port_comments and not (self.replay or self.hints):
            raise InputError("--port-comments does nothing without --replay or --hints")
        if self.vllm_url == "":
            raise InputError("--vllm-url is empty; give the server's address, or leave it out")
        if self.vllm_url and self.vllm_memory:
            raise InputError("--vllm-memory does nothing with --vllm-url, whose server sets its own memory")
        if self.agent and self.hints:
            raise InputError("--hints gives the start of an answer, which an --agent episode does not begin with")
        if self.backend == "tinker" and self.loss_fn == "gspo":
            raise InputError("--loss-fn gspo is only for a local model")

    @property
    def episode_settings(self) -> EpisodeSettings:
        return EpisodeSettings.of(self.max_turns, self.agent, system_prompt=self.system_prompt, thinking=self.thinking)

    @property
    def sampling(self) -> Sampling:
        """How rollouts are drawn."""
        return replace(self.greedy, temperature=self.temperature, seed=self.seed, top_p=self.top_p or 1.0)

    @property
    def clip_is_given(self) -> bool:
        return self.clip_low is not None or self.clip_high is not None

    @property
    def clip_range(self) -> tuple[float, float]:
        """How far below and above 1 a token's probability ratio may go. CISPO, which clips its weight, allows more."""
        low, high = (1.0, 3.0) if self.loss_fn == "cispo" else (0.2, 0.2)
        return (low if self.clip_low is None else self.clip_low, high if self.clip_high is None else self.clip_high)

    @property
    def uses_vllm(self) -> bool:
        return self.vllm or self.vllm_url is not None

    def packages(self) -> dict[str, str]:
        return super().packages() | ({"--vllm": "vllm"} if self.uses_vllm else {})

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
        if self.kl_coef == 0:
            raise InputError("--kl-coef must be above 0; `train rl` trains without a teacher")
