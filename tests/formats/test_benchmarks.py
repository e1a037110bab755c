"""Fetching by name, from a server on loopback that stands in for the official homes."""

import hashlib
import io
import json
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest

from rtlgym.errors import InputError, SetupError
from rtlgym.formats import benchmarks
from rtlgym.formats.benchmarks import BENCHMARKS, locate
from rtlgym.problems.sources import load_problems

ROW = json.dumps({"id": "one", "prompt": "Write a module."}).encode()


class Mirror(BaseHTTPRequestHandler):
    """Redirects first, as both homes do."""

    def do_GET(self):
        path = self.path.removeprefix("/stored")
        body = self.server.files.get(path)
        if path == self.path:
            self.server.asked.append(path)
        self.send_response(404 if body is None else 302 if path == self.path else 200)
        self.send_header("Location", f"/stored{path}")
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked = {}, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("RTLGYM_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("RTLGYM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()


def serve(mirror, name, body):
    mirror.files[urlsplit(BENCHMARKS[name][0].url).path] = body


def archive(files):
    """A repository as GitHub packs it. A text in place of bytes makes a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name if name.startswith("/") else f"repository-0123/{name}")
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
            else:
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def pin(monkeypatch, name, sha256):
    download, inside = BENCHMARKS[name]
    monkeypatch.setitem(BENCHMARKS, name, (replace(download, sha256=sha256), inside))


def tree(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_verilog_eval_v2_is_fetched_once_for_both_modes(mirror, data):
    serve(mirror, "verilog-eval-v2", archive(tree(data / "verilog-eval")))
    assert len(load_problems("verilog-eval-v2")) == 156
    assert (locate("verilog-eval-v2-code-complete") / "Prob001_zero_ifc.txt").exists()
    assert len(mirror.asked) == 1


def test_verilog_eval_v1_finds_its_descriptions(mirror, data):
    files = tree(data / "verilog-eval-v1").items()
    places = {f"{'descriptions' if 'Description' in name else 'data'}/{name}": body for name, body in files}
    serve(mirror, "verilog-eval-v1-human", archive(places))
    assert len(load_problems("verilog-eval-v1-machine")) == 143
    assert locate("verilog-eval-v1-human").name == "VerilogEval_Human.jsonl"


def test_the_command_lists_rtllm_by_name(mirror, data, cli):
    extras = {"_chatgpt4/t1/accu.v": b"module accu; endmodule", "Arithmetic/Accumulator/accu/makefile": b"sim:"}
    serve(mirror, "rtllm", archive(tree(data / "rtllm") | extras))
    listed = cli("problems", "rtllm", "--json")
    assert len([json.loads(line)["id"] for line in listed.stdout.splitlines()]) == 50
    assert "Fetching" in listed.stderr


def test_a_single_file_is_checked_and_kept(mirror, monkeypatch):
    pin(monkeypatch, "cvdp-nonagentic", hashlib.sha256(ROW).hexdigest())
    serve(mirror, "cvdp-nonagentic", ROW)
    assert [problem.id for problem in load_problems("cvdp-nonagentic")] == ["one"]
    mirror.files.clear()
    assert locate("cvdp-nonagentic").read_bytes() == ROW


def test_an_existing_path_wins(mirror, tmp_path):
    (tmp_path / "rtllm").write_bytes(ROW)
    assert [problem.id for problem in load_problems("rtllm")] == ["one"]
    assert mirror.asked == []


def test_a_mistyped_name_gets_the_right_one(mirror):
    with pytest.raises(InputError, match="Did you mean 'verilog-eval-v2'"):
        locate("verilogeval-v2")


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("rtllm", None, "HTTP 404"),
        ("rtllm", b"no archive", "not a gzip file"),
        ("rtllm", archive({"A/b/c/testbench.v": b"changed"}), "not that of the pinned version"),
        ("rtllm", archive({"../../../escaped": b""}), "does not stay inside"),
        ("rtllm", archive({"large": bytes(2**21)}), "larger than the limit"),
        ("cvdp-nonagentic", ROW, "not that of the pinned version"),
        ("cvdp-agentic", bytes(2**21), "larger than the limit"),
    ],
    ids=["missing", "no-archive", "changed", "escaping", "unpacks-large", "changed-file", "large"],
)
def test_a_bad_download_is_refused_every_time(mirror, monkeypatch, tmp_path, name, body, cause):
    monkeypatch.setattr(benchmarks, "_MAX_BYTES", 2**20)
    serve(mirror, name, body)
    for _ in range(2):
        with pytest.raises(SetupError, match=cause):
            locate(name)
    assert not list(tmp_path.rglob("escaped"))


def test_a_link_in_an_archive_leads_nowhere(mirror, monkeypatch, tmp_path):
    pin(monkeypatch, "rtllm", None)
    serve(mirror, "rtllm", archive({"link": str(tmp_path), "link/escaped": b"text"}))
    assert (locate("rtllm") / "link" / "escaped").read_bytes() == b"text"
    assert not (tmp_path / "escaped").exists()


def test_without_a_network_the_command_says_what_to_do(mirror, cli):
    mirror.shutdown()
    mirror.server_close()
    failed = cli("problems", "rtllm")
    assert failed.returncode == 2
    assert "RTLGYM_MIRROR" in failed.stderr
    assert "Traceback" not in failed.stderr


@pytest.mark.parametrize(
    ("name", "copy", "count"), [("chipbench-generation", "chipbench", 45), ("rtl-opt", "rtl-opt", 40)]
)
def test_a_copy_has_the_pinned_content_and_is_read_by_name(mirror, data, name, copy, count):
    serve(mirror, name, archive(tree(data / copy)))
    assert len(load_problems(name)) == count
