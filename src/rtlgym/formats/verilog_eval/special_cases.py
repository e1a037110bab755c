"""Reading `special_cases.toml`, which says what each key means."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict


class SpecialCase(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    input_limits: tuple[str, ...] = ()
    unless_prompt: str | None = None
    seldom_reset: bool = False
    prompt_faults: dict[str, str] = {}

    def fault_of(self, prompt: str) -> str | None:
        words = "" if self._exempts(prompt) else " ".join(prompt.split())
        return next((fault for sign, fault in self.prompt_faults.items() if sign in words), None)

    def limits_under(self, prompt: str) -> tuple[str, ...]:
        return () if self._exempts(prompt) else self.input_limits

    def _exempts(self, prompt: str) -> bool:
        return self.unless_prompt is not None and self.unless_prompt in prompt


def special_case(name: str) -> SpecialCase:
    return _special_cases().get(without_number(name), SpecialCase())


def without_number(name: str) -> str:
    """The name that a problem has in every version of the benchmark."""
    return re.sub(r"^Prob\d+_", "", name)


@cache
def _special_cases() -> dict[str, SpecialCase]:
    tables = tomllib.loads(files(__package__).joinpath("special_cases.toml").read_text(encoding="utf-8"))
    return {name: SpecialCase(**table) for name, table in tables.items()}
