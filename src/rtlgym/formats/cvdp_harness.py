"""What a CVDP harness runs and what it needs, read from its compose file and its Python. Nothing here runs it."""

import io
import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml
from dotenv import dotenv_values
from pydantic import BaseModel, Field, ValidationError

from rtlgym.errors import InputError

COMPOSE_FILE = "docker-compose.yml"

_COMMERCIAL = re.compile(r"(?i)__VERIF_EDA_IMAGE__|licnetwork|\b(cadence|xcelium|xrun|imc|vcs|questa|jaspergold)\b")
_IMPORT = re.compile(r"(?m)^\s*(?:from|import)\s+([\w.]+)")
_COMMENT = re.compile(r"(?m)^\s*#.*")

# The signs that a harness was written for a cocotb between 1.9 and 2.0. The shims are in grading/checks/harness/inside.
_SNAPSHOT_SIGNS = {
    "moved-names": r"cocotb\.(runner|sim_time_utils|result|binary|coroutine|(regression|simulator)\.get_sim_time)\b",
    "bare-define": r"defines\s*=\s*\{[^}]*\bNone\b",
    "odd-clock-period": r"Clock\([^,()]+,\s*(period\s*=\s*)?(\d*[13579]\b|[A-Za-z_])",
    "one-bit-vector": r"\.(to_unsigned|to_signed|integer|signed_integer|binstr)\b",
    "input-nets": r"GPI_NET",
    "signal-as-index": r"\[dut\.\w+\]",
    "read-only-twice": r"await ReadOnly\(",
}


@dataclass(frozen=True)
class Service:
    name: str
    command: tuple[str, ...]
    env: dict[str, str]
    tools: frozenset[str]
    """Which of `verilator` and `yosys` it calls."""


@dataclass(frozen=True)
class Harness:
    services: tuple[Service, ...]
    cocotb: int
    """The major version that it was written for."""
    imports: frozenset[str]
    defines: tuple[str, ...]
    shims: tuple[str, ...]
    unsupported: str | None

    @property
    def top(self) -> str | None:
        """The module under test, if the services agree on one."""
        tops = {service.env["TOPLEVEL"] for service in self.services if service.env.get("TOPLEVEL")}
        return tops.pop() if len(tops) == 1 else None


class _ComposeService(BaseModel):
    image: str = ""
    build: str | dict[str, Any] | None = None
    entrypoint: str | list[str] | None = None
    command: str | list[str] | None = None
    env_file: str | list[str] = []
    environment: dict[str, str | int | float | None] | list[str] = {}
    networks: list[str] | dict[str, Any] = []


class _Compose(BaseModel):
    services: dict[str, _ComposeService] = Field(min_length=1)


def read_harness(files: Mapping[str, str]) -> Harness:
    compose = _compose(files[COMPOSE_FILE])
    services = tuple(_service(name, entry, files) for name, entry in compose.services.items())
    python = _COMMENT.sub("", "\n".join(text for name, text in files.items() if name.endswith(".py")))
    imports = frozenset(_IMPORT.findall(python))
    old = "cocotb.runner" in imports and "cocotb_tools.runner" not in imports
    shims = [] if old else [name for name, sign in _SNAPSHOT_SIGNS.items() if re.search(sign, python)]
    if any(_hides_a_test(_COMMENT.sub("", text)) for name, text in files.items() if name.endswith(".py")):
        shims.append("same-name-tests")
    faults = (_unsupported(service, compose.services[service.name], files) for service in services)
    return Harness(
        services=services,
        cocotb=1 if old else 2,
        imports=imports,
        defines=(*(["COCOTB_SIM=1"] if old else []), *_defines(python)),
        shims=tuple(shims),
        unsupported=next(filter(None, faults), None),
    )


def _hides_a_test(python: str) -> bool:
    tests = re.finditer(r"(?m)^@cocotb\.test\b.*\s+async def (\w+)", python)
    return any(re.search(rf"(?m)^(async )?def {test[1]}\(", python[test.end() :]) for test in tests)


def _compose(text: str) -> _Compose:
    try:
        return _Compose.model_validate(yaml.safe_load(text) or {})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][:3])) or "services"
        raise InputError(f"{COMPOSE_FILE}, `{where}`: {first['msg']}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{COMPOSE_FILE} is not valid YAML: {' '.join(str(error).split())}") from error


def _service(name: str, entry: _ComposeService, files: Mapping[str, str]) -> Service:
    env: dict[str, str] = {}
    for path in [entry.env_file] if isinstance(entry.env_file, str) else entry.env_file:
        if posixpath.normpath(path) not in files:
            raise InputError(f"the service {name!r} reads {path}, which the harness does not hold")
        # Interpolation would hand our own environment to the harness.
        values = dotenv_values(stream=io.StringIO(files[posixpath.normpath(path)]), interpolate=False)
        env |= {key: value for key, value in values.items() if value is not None}
    if isinstance(entry.environment, list):
        env |= dict(setting.split("=", 1) for setting in entry.environment if "=" in setting)
    else:
        env |= {key: str(value) for key, value in entry.environment.items() if value is not None}
    command = tuple(word.replace("$$", "$") for part in (entry.entrypoint, entry.command) for word in _words(part))
    if "\0" in "".join([*command, *env, *env.values()]):
        raise InputError(f"the service {name!r} has a null character in its command or environment")
    code = _reached(" ".join(command), files)
    tools = frozenset(tool for tool in ("verilator", "yosys") if re.search(rf"\b{tool}(\s+-|[\"'],\s*[\"']-)", code))
    return Service(name, command, env, tools)


def _words(command: str | list[str] | None) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else command or []
    except ValueError as error:
        raise InputError(f"{COMPOSE_FILE} has a broken command ({error}): {command}") from error


def _reached(command: str, files: Mapping[str, str]) -> str:
    """The command, the files that it names and the modules that they import. Harnesses carry unused scripts."""
    code = command
    unread = {name: _COMMENT.sub("", text) for name, text in files.items() if name != COMPOSE_FILE}
    while names := [name for name in unread if _mentions(code, posixpath.basename(name))]:
        code += "".join(f"\n{unread.pop(name)}" for name in names)
    return code


def _mentions(code: str, name: str) -> bool:
    return name in code or (name.endswith(".py") and name.removesuffix(".py") in _IMPORT.findall(code))


def _defines(python: str) -> list[str]:
    """The macros that every build defines with a plain value."""
    found = {}
    for entries in re.findall(r"defines\s*=\s*\{([^}]*)\}", python):
        for name, value in re.findall(r"""["'](\w+)["']\s*:\s*(None|\d+)\s*(?:,|$)""", entries):
            found[name] = name if value == "None" else f"{name}={value}"
    return list(found.values())


def _unsupported(service: Service, entry: _ComposeService, files: Mapping[str, str]) -> str | None:
    build = entry.build if isinstance(entry.build, dict) else {"context": entry.build}
    dockerfile = posixpath.normpath(f"{build.get('context') or '.'}/{build.get('dockerfile', 'Dockerfile')}")
    recipe = _COMMENT.sub("", files.get(dockerfile, "")) if entry.build else ""
    simulator = service.env.get("SIM", "icarus")
    if _COMMERCIAL.search(" ".join([entry.image, recipe, simulator, *entry.networks, *service.command[:1]])):
        return f"its service {service.name!r} needs commercial tools"
    if simulator != "icarus":
        return f"its service {service.name!r} simulates with {simulator}, and rtlgym simulates only with Icarus"
    return None if service.command else f"its service {service.name!r} has no command"
