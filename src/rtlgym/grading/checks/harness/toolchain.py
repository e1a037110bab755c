"""The programs that one harness needs, installed on first use, and the settings through which it finds them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rtlgym.formats.cvdp_harness import Harness
from rtlgym.tools import landlock, verilator
from rtlgym.tools.harness_python import PYTHON, cocotb_packages, python_prefix, run_python
from rtlgym.tools.install import install_once
from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.yosys import yosys_folders

_STAND_INS = ("python", "python3", "pytest", "pip", "pip3", "iverilog", "vvp", "verilator", "yosys")


@dataclass(frozen=True)
class Toolchain:
    folders: tuple[Path, ...]
    """What the sandbox must show. The first `bin` holds the stand-ins."""
    python_path: tuple[Path, ...]
    env: dict[str, str]


def toolchain(harness: Harness, yosys: str | None) -> Toolchain:
    kit, python, icarus = _kit(), python_prefix(), find(ICARUS)
    packages = cocotb_packages(harness.cocotb, harness.imports)
    folders = [kit / "bin", kit, python, *packages, *icarus.folders]
    env = {
        "RTLGYM_PYTHON": python / "bin" / "python",
        "RTLGYM_IVERILOG": icarus.path,
        "LIBPYTHON_LOC": python / "lib" / f"libpython{PYTHON}.so",
    }
    if any("verilator" in service.tools for service in harness.services):
        prefix = verilator.verilator_prefix()
        folders += verilator.shown()
        env |= {"RTLGYM_VERILATOR": prefix / "bin" / "verilator_bin", "VERILATOR_ROOT": prefix / "share" / "verilator"}
    if yosys:
        source, compiled = yosys_folders(yosys)
        folders += [source, compiled]
        env |= {"RTLGYM_YOSYS": source, "YOWASP_CACHE_DIR": compiled}
    return Toolchain(tuple(folders), (kit, *packages), {name: str(path) for name, path in env.items()})


@cache
def inside_files() -> dict[str, str]:
    folder = Path(__file__).with_name("inside")
    paths = [*sorted(folder.iterdir()), Path(landlock.__file__)]
    return {path.name: path.read_text() for path in paths if path.suffix in (".py", ".sh")}


def _kit() -> Path:
    """A copy of `inside` in the cache, where its scripts can be executable and its bytecode can be kept."""

    def fill(kit: Path) -> None:
        (kit / "rtlgym_inside").mkdir(parents=True)
        (kit / "bin").mkdir()
        for name, text in inside_files().items():
            (kit / "rtlgym_inside" / name).write_text(text)
        (kit / "sitecustomize.py").write_text("from rtlgym_inside.startup import start\n\nstart()\n")
        (kit / "rtlgym_inside" / "tool.sh").chmod(0o755)
        for name in _STAND_INS:
            (kit / "bin" / name).symlink_to("../rtlgym_inside/tool.sh")
        run_python(["-m", "compileall", "-q", str(kit)])

    return install_once("tools/harness-kit", [PYTHON, *_STAND_INS, *inside_files().values()], fill)
