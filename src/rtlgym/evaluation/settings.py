"""The settings of an evaluation."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from rtlgym.episodes.settings import EpisodeSettings, check_template
from rtlgym.errors import InputError
from rtlgym.grading.settings import GraderSettings, Protocol, SimulatorName
from rtlgym.policies.policy import Sampling, check_sampling
from rtlgym.policies.tinker import SERVER_TIMEOUT
from rtlgym.runs.settings import Settings

Split = Literal["train", "test", "unseen"]
Backend = Literal["trl", "tinker"]

_TEMPERATURE_FOR_SEVERAL = 0.8


@dataclass(frozen=True, kw_only=True)
class EvalSettings(Settings):
    free_on_resume: ClassVar = ("problems", "base_url", "concurrency", "retries", "server_timeout", "select")
    """The settings that change no sample. A fingerprint stands in for the path of the problems."""

    split: Split = "test"
    samples: int | None = None
    """Replies for each problem. By default one from a model, and all of those in a file."""
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int = 1024
    thinking: bool | None = None
    thinking_budget: int | None = None
    system_prompt: str | None = None
    prompt_template: str | None = None
    tasks: tuple[str, ...] = ()
    max_turns: int | None = None
    agent: bool = False
    select: bool = False
    strict: bool = False
    simulator: str = SimulatorName.ICARUS
    protocol: str = Protocol.RTLGYM
    backend: Backend = "trl"
    load_in_bf16: bool = False
    renderer_name: str | None = None
    base_url: str | None = None
    extra_body: dict[str, Any] | None = None
    concurrency: int = 8
    retries: int = 4
    server_timeout: float = SERVER_TIMEOUT

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(1, "samples", "max_tokens", "max_turns")
        self._require(1, "concurrency", most=1024)
        self._require(0, "temperature", "retries")
        self._require(0.1, "server_timeout")
        check_sampling(self.max_tokens, self.top_p, self.thinking_budget)
        check_template(self.prompt_template)
        self.grader_settings()
        if self.select and (self.max_turns or 1) > 1 and not self.agent:
            raise InputError("--select chooses with no sight of the test, and --max-turns shows the model its feedback")
        if self.extra_body and not self.base_url:
            raise InputError("--extra-body is for an OpenAI-compatible server; give its --base-url")
        if self.load_in_bf16 and (self.base_url or self.backend == "tinker"):
            raise InputError("--load-in-bf16 is for a local model; a server holds its own weights")
        if self.base_url and self.backend == "tinker":
            raise InputError("--base-url is for an OpenAI-compatible server; Tinker's address is TINKER_BASE_URL")

    def grader_settings(self) -> GraderSettings:
        return GraderSettings(strict=self.strict, simulator=self.simulator, protocol=self.protocol)

    @property
    def episode_settings(self) -> EpisodeSettings:
        wording = {"system_prompt": self.system_prompt, "prompt_template": self.prompt_template}
        return EpisodeSettings.of(self.max_turns, self.agent, thinking=self.thinking, **wording)

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.max_tokens, self.sampling_temperature, self.seed, self.top_p or 1.0, self.thinking_budget)

    @property
    def sampling_temperature(self) -> float:
        """By default one sample is greedy. Several greedy samples would all be the same."""
        if self.temperature is not None:
            return self.temperature
        return _TEMPERATURE_FOR_SEVERAL if (self.samples or 1) > 1 else 0.0
