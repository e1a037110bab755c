"""rtlgym.toml: what a team tells us about its repository, where that cannot be inferred."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rtlgym.errors import InputError
from rtlgym.formats.files import read_text

SETTINGS_FILE = "rtlgym.toml"

Comparison = Literal["exact", "protocol", "transactions"]
_Define = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(=[^\n]*)?$")]
_Name = Annotated[str, Field(pattern=r"^[A-Za-z_][\w$]*$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ChannelSettings(_Table):
    valid: str
    ready: str | None = None
    payload: tuple[str, ...] = ()


class ModuleSettings(_Table):
    file: str | None = None
    """Which of several modules of this name is meant."""
    skip: bool = False
    description: str | None = None
    compare: Comparison | None = None
    channels: tuple[ChannelSettings, ...] | None = None
    clocks: tuple[str, ...] | None = None
    resets: dict[str, Literal[0, 1]] | None = None
    parameters: tuple[dict[_Name, int], ...] | None = None
    input_limits: tuple[str, ...] = ()
    tests: tuple[str, ...] | None = None


class RepositorySettings(_Table):
    build: tuple[str, ...] | str | None = None
    """The lists to use. With None, all that are found."""
    defines: tuple[_Define, ...] = ()
    include_dirs: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    compare: Comparison = "protocol"
    modules: dict[str, ModuleSettings] = {}

    def of(self, module: str) -> ModuleSettings:
        return self.modules.get(module) or ModuleSettings()


def read_settings(folder: Path) -> RepositorySettings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        return RepositorySettings()
    try:
        return RepositorySettings.model_validate(tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{path}: `{'.'.join(map(str, first['loc']))}`: {cause}") from error
