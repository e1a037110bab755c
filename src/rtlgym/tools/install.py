"""Installing into the user's cache, with no root and no conda. Safe to interrupt, and to run twice at once."""

import asyncio
import hashlib
import os
import platform
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
from filelock import FileLock

from rtlgym.atomic_write import flush
from rtlgym.errors import SetupError
from rtlgym.progress import notice


def cache_folder() -> Path:
    """Where tools, benchmarks and verdicts are kept: `RTLGYM_CACHE`, or the user's usual cache."""
    return Path(os.environ.get("RTLGYM_CACHE") or platformdirs.user_cache_dir("rtlgym")).expanduser().resolve()


def install_once(name: str, recipe: Sequence[str], fill: Callable[[Path], None]) -> Path:
    """The cache's folder for `recipe`, which `fill` makes unless an earlier call finished it.

    Programs bake in their own path, so the folder is filled in place and a marker says that it is whole.
    """
    folder = cache_folder() / f"{name}-{hashlib.sha256(repr(list(recipe)).encode()).hexdigest()[:8]}"
    marker = folder / ".complete"
    if not marker.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not marker.exists():
                shutil.rmtree(folder, ignore_errors=True)
                fill(folder)
                flush(*folder.rglob("*"), folder)  # Or a power cut could leave the marker beside empty files.
                marker.touch()
    return folder


def conda_prefix(name: str, specs: Sequence[str], advice: str, only: Sequence[str] = ()) -> Path:
    """A prefix that holds `specs` from conda-forge. `advice` says what to do where that cannot be had.

    `only` names the packages to keep, for a program that depends on far more than we use.
    """

    def fill(prefix: Path) -> None:
        notice(f"Installing {', '.join(specs)} from conda-forge into {prefix}")
        try:
            # In a thread, because the caller may have an event loop running, as a notebook does.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _conda_install(specs, only, prefix)).result()
        except Exception as error:  # rattler's errors share no base class
            cause = str(error).strip().partition("\n")[0]
            machine = f" for {platform.machine()}" * (platform.machine() != "x86_64")
            raise SetupError(f"cannot install {name}{machine} from conda-forge ({cause}). {advice}") from error

    return install_once(f"tools/{name}", [*specs, *only], fill)


async def _conda_install(specs: Sequence[str], only: Sequence[str], prefix: Path) -> None:
    import rattler

    downloads = cache_folder() / "downloads"
    records = await rattler.solve(
        [os.environ.get("RTLGYM_CONDA_CHANNEL", "conda-forge")],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    records = [record for record in records if not only or record.name.normalized in only]
    await rattler.install(records, prefix, downloads / "packages", execute_link_scripts=False, show_progress=False)
