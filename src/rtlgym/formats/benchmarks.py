"""Benchmarks by name: each is fetched once, at a pinned version, from its official home into the user's cache.

`RTLGYM_MIRROR` is an address that takes the place of the homes' hosts. The paths after it stay the same.
"""

import difflib
import hashlib
import os
import tarfile
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from rtlgym.errors import InputError, SetupError
from rtlgym.progress import notice, progress
from rtlgym.tools.install import install_once

_MAX_BYTES = 256 * 2**20
_CHUNK_BYTES = 2**18


@dataclass(frozen=True)
class Download:
    """One file, or a repository as a `.tar.gz`."""

    name: str
    url: str
    sha256: str | None
    """Of the file. An archive's bytes are not stable, so there it is the `tree_digest` of the files in `checked`."""
    checked: tuple[str, ...] = ()


_VERILOG_EVAL_V2 = Download(
    "verilog-eval-v2",
    "https://github.com/NVlabs/verilog-eval/archive/c498220d0a52248f8e3fdffe279075215bde2da6.tar.gz",
    "13026d2a3ff060f86dd5f59c5c196267260738e9eb26f465f21392cbf596076a",
    tuple(f"dataset_*/Prob*_{end}" for end in ("prompt.txt", "ifc.txt", "ref.sv", "test.sv")),
)
_VERILOG_EVAL_V1 = Download(
    "verilog-eval-v1",
    "https://github.com/NVlabs/verilog-eval/archive/b91978738f87b2fea53ca34de083556b5a7ceb7e.tar.gz",
    "c8798edbbbd9972a9f966f3f0b0e37d37c838b4639d3df696b5c5d62b73e37e8",
    ("data/VerilogEval_*.jsonl", "descriptions/VerilogDescription_*.jsonl"),
)
_RTLLM = Download(
    "rtllm",
    "https://github.com/hkust-zhiyao/RTLLM/archive/41b26896e33b536940116a975626455eed3de65e.tar.gz",
    "8e5e213752aa4e8888c6e3695825219df30a1433af9a8e536f97cd7c014a598f",
    tuple(f"[A-Z]*/*/*/{name}" for name in ("design_description.txt", "testbench.v", "verified_*.v")),
)
_RTLLM_2_1 = Download(
    "rtllm-v2.1",
    "https://github.com/hkust-zhiyao/RTLLM/archive/51ed553d0ffd32797a1a0a13e051656bf302c81f.tar.gz",
    None,
    _RTLLM.checked,
)
_CHIPBENCH = Download(
    "chipbench",
    "https://github.com/zhongkaiyu/ChipBench/archive/74fe7d283225ae030ef59326a06111c9d372b48e.tar.gz",
    "9566c7d78aa4487321de98694d6207169b3bae8c238bd7d94d05de4419c80253",
    tuple(f"Verilog */dataset_*/Prob*_{end}" for end in ("prompt.txt", "ref.sv", "test.sv")),
)
_RTL_OPT = Download(
    "rtl-opt",
    "https://github.com/hkust-zhiyao/RTL-OPT/archive/ed60967a5df3053ae0c7be8c5d52631ce90c3245.tar.gz",
    "7492876cadc5b27e6bbc453f706d89000dc4f50f06d538e33f579df8cca92204",
    ("benchmark/*/*v",),
)
_CORRECTBENCH = Download(
    "correctbench",
    "https://github.com/AutoBench/CorrectBench/archive/ef4627900c88e9df093740913a8594e2342f2358.tar.gz",
    "059c884955c4e29fde6a22cbcc2b053a4dbb22f97a4e08c1f5a3a33f3ebf139a",
    ("data/HDLBits/HDLBits_data_mutants.jsonl",),
)


def _cvdp(kind: str, sha256: str | None) -> tuple[Download, str]:
    home = "https://huggingface.co/datasets/nvidia/cvdp-benchmark-dataset"
    file = f"cvdp_v1.1.0_{kind}_code_generation_no_commercial.jsonl"
    return Download(f"cvdp-{kind}", f"{home}/resolve/5b807d945f6a99aa645f7e43a64a2115e281b4bf/{file}", sha256), file


BENCHMARKS = {
    "verilog-eval-v2": (_VERILOG_EVAL_V2, "dataset_spec-to-rtl"),
    "verilog-eval-v2-code-complete": (_VERILOG_EVAL_V2, "dataset_code-complete-iccad2023"),
    "verilog-eval-v1-human": (_VERILOG_EVAL_V1, "data/VerilogEval_Human.jsonl"),
    "verilog-eval-v1-machine": (_VERILOG_EVAL_V1, "data/VerilogEval_Machine.jsonl"),
    "rtllm": (_RTLLM, "."),
    "rtllm-v2.1": (_RTLLM_2_1, "."),
    "chipbench-generation": (_CHIPBENCH, "Verilog Gen"),
    "chipbench-debugging": (_CHIPBENCH, "Verilog Debugging"),
    "rtl-opt": (_RTL_OPT, "benchmark"),
    "correctbench": (_CORRECTBENCH, "data/HDLBits/HDLBits_data_mutants.jsonl"),
    "cvdp-nonagentic": _cvdp("nonagentic", "cbcd81295561ebb16e4d857e096f4d9908d042c33aff3b58abf236e868411857"),
    "cvdp-agentic": _cvdp("agentic", None),
}
"""Each name's download, and where the problems are in it."""


def locate(spec: str) -> Path:
    """The path that `spec` is, or else that of the benchmark that it names."""
    if os.path.lexists(spec) or (spec not in BENCHMARKS and any(mark in spec for mark in "/.")):
        return Path(spec)
    if spec not in BENCHMARKS:
        hint = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(spec, BENCHMARKS, 1))
        raise InputError(f"{spec!r} is no file, folder or benchmark.{hint} The benchmarks are {', '.join(BENCHMARKS)}.")
    download, inside = BENCHMARKS[spec]
    return install_once(f"benchmarks/{download.name}", [download.url], lambda folder: _fill(folder, download)) / inside


def tree_digest(folder: Path, patterns: tuple[str, ...]) -> str:
    """A hash of the names and the contents of the files that match, whatever their line ends."""
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(folder).as_posix() for pattern in patterns for file in folder.glob(pattern)):
        digest.update(name.encode() + hashlib.sha256((folder / name).read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()


def _fill(folder: Path, download: Download) -> None:
    # Imported here because few commands need it, and it is slow to load.
    import httpx

    path, mirror = urlsplit(download.url).path, os.environ.get("RTLGYM_MIRROR")
    url = mirror.rstrip("/") + path if mirror else download.url
    notice(f"Fetching {url} into {folder}")
    folder.mkdir()
    try:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            file = Path(scratch, PurePosixPath(path).name)
            _fetch(url, file)
            if download.checked:
                _unpack(file, folder)
                found = tree_digest(folder, download.checked)
            else:
                found = hashlib.sha256(file.read_bytes()).hexdigest()
                file.rename(folder / file.name)
        if download.sha256 not in (None, found):
            raise ValueError("its content is not that of the pinned version")
    except (httpx.HTTPError, httpx.InvalidURL, tarfile.TarError, zlib.error, EOFError, OSError, ValueError) as error:
        raise SetupError(
            f"cannot get {download.name} from {url} ({str(error) or type(error).__name__}). Check the network and try "
            "again, set RTLGYM_MIRROR to a mirror's address, or download the benchmark yourself and give its path."
        ) from error


def _fetch(url: str, file: Path) -> None:
    import httpx

    with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response, file.open("wb") as output:
        if not response.is_success:
            raise ValueError(f"HTTP {response.status_code} {response.reason_phrase}")
        if response.headers.get("content-type", "").startswith("text/html"):
            raise ValueError("it sent a web page, as a proxy's sign-in would")
        chunks = response.iter_bytes(_CHUNK_BYTES)
        count = -(-int(response.headers.get("content-length", 0)) // _CHUNK_BYTES)
        for chunk in progress(chunks, count, "Fetching") if count else chunks:
            output.write(chunk)
            _check_size(output.tell())


def _unpack(archive: Path, folder: Path) -> None:
    """Write out the plain files, without the archive's one top folder. Links and devices are left out."""
    size = 0
    with tarfile.open(archive, "r|gz") as members:
        for member in members:
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts:
                raise ValueError(f"the file name {member.name!r} does not stay inside its folder")
            size += member.size + tarfile.BLOCKSIZE
            _check_size(size)
            # A name at the top that starts with a dot could pass for the cache's mark of a finished download.
            wanted = member.isfile() and len(name.parts) > 1 and not name.parts[1].startswith(".")
            if wanted and (content := members.extractfile(member)):
                target = folder.joinpath(*name.parts[1:])
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.read())


def _check_size(size: int) -> None:
    if size > _MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {_MAX_BYTES // 2**20} MB")
