import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from chat_server import completion
from tiny_models import RIGHT, WRONG

from rtlgym.episode import Turn
from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import choose_problems, evaluate_policy
from rtlgym.evaluation.models import open_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.policies.policy import Sampling
from rtlgym.runs.folder import Run

FAULTS = [429, 500, completion(""), completion(None), {"choices": []}, b"<html>", "hang up", "stall"]


@pytest.fixture
def score(chat_server, inverters, tmp_path, grader, monkeypatch):
    monkeypatch.setattr("rtlgym.policies.server._FIRST_WAIT", 0)

    def run(model="teacher", **flags):
        settings = EvalSettings(**{"problems": inverters, "base_url": chat_server.url, "retries": 1} | flags)
        return evaluate_policy(
            choose_problems(settings, grader), open_policy(model, settings), settings, tmp_path, grader
        )

    return run


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_request_that_fails_once_is_tried_again(chat_server, score, fault):
    answers = iter([fault])
    chat_server.answer = lambda prompt: next(answers, completion(RIGHT))
    summary = score(ids=("p0",), server_timeout=1, retries=5)
    assert (summary["pass@1"], summary["incomplete"]) == (1, False)


@pytest.mark.parametrize("fault", [500, 400, completion(" ")], ids=str)
def test_what_stays_missing_is_bounded_and_a_rerun_asks_for_nothing_else(chat_server, score, fault, tmp_path):
    answers = {"Invert one top(a,y)": fault, "Invert two top(a,y)": completion(WRONG)}
    chat_server.answer = lambda prompt: answers.get(prompt, completion(RIGHT))
    summary = score(samples=2)
    assert (summary["incomplete"], summary["missing"], summary["samples"]) == (True, 2, 22)
    assert summary["bounds"]["pass@1"] == pytest.approx([10 / 12, 11 / 12])

    chat_server.requests.clear()
    chat_server.answer = lambda prompt: completion(RIGHT)
    summary = score(samples=2, concurrency=1)
    assert (summary["incomplete"], summary["pass@1"]) == (False, pytest.approx(11 / 12))
    assert [request["messages"] for request in chat_server.requests] == [
        [{"role": "user", "content": "Invert one top(a,y)"}]
    ] * 2
    assert len({request["seed"] for request in chat_server.requests}) == 2
    assert sorted(row["sample"] for row in Run(tmp_path).rollouts) == list(range(24))


def test_a_stalled_request_holds_back_no_other(chat_server, score, tmp_path):
    def answer(prompt):
        while prompt == "Invert one top(a,y)" and len(list(Run(tmp_path).rollouts)) < 11:
            time.sleep(0.05)
        return completion(RIGHT)

    chat_server.answer = answer
    assert score(concurrency=2)["pass@1"] == 1
    assert list(Run(tmp_path).rollouts)[-1]["id"] == "p0"


def test_a_server_that_is_down_is_not_asked_for_every_sample(chat_server, score):
    chat_server.answer = lambda prompt: 503
    summary = score(samples=50, retries=0)
    assert (summary["missing"], summary["bounds"]["pass@1"]) == (600, [0, 1])
    assert len(chat_server.requests) < 30


def test_a_refused_key_stops_the_run_and_is_neither_shown_nor_stored(chat_server, score, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    chat_server.answer = lambda prompt: 401
    with pytest.raises(InputError, match=r"HTTP 401.*set OPENAI_API_KEY") as refusal:
        score()
    assert chat_server.requests[0]["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in str(refusal.value) + (tmp_path / "config.json").read_text()


def test_a_reply_cut_off_in_its_reasoning_is_a_failure_and_not_missing(chat_server, score):
    chat_server.answer = lambda prompt: completion(None, "length", reasoning_content=RIGHT)
    summary = score(ids=("p0",))
    assert (summary["incomplete"], summary["failures"]) == (False, {"cut off": 1})


def test_a_server_can_repair_its_answer(chat_server, score):
    chat_server.answer = lambda prompt: completion(RIGHT if "samples are wrong" in prompt else WRONG)
    assert score(ids=("p0",), max_turns=2)["pass@1"] == 1
    assert [message["role"] for message in chat_server.requests[-1]["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(
    "url", ["localhost:8000", "http://user:key@127.0.0.1/v1", "http://127.0.0.1:port", "ftp://127.0.0.1"]
)
def test_a_wrong_address_is_refused(score, url):
    with pytest.raises(InputError, match="--base-url"):
        score(base_url=url)


@pytest.mark.slow
def test_evaluation_runs_against_the_server_of_transformers(tiny_llama, inverters, cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", tiny_llama, "--host", "127.0.0.1"]
    server = subprocess.Popen([*command, "--port", str(port)], env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        patient = httpx.Client(transport=httpx.HTTPTransport(retries=10), timeout=60)
        assert patient.get(f"http://127.0.0.1:{port}/health").is_success
        flags = ["--model", tiny_llama, "--max-tokens", 1, "--json"]
        served = cli("eval", inverters, *flags, "--base-url", f"http://127.0.0.1:{port}/v1", "-o", tmp_path / "served")
    finally:
        server.kill()
        server.wait()
    local = cli("eval", inverters, *flags, "-o", tmp_path / "local")
    assert served.returncode == 0, served.stderr
    assert json.loads(served.stdout)["statuses"] == json.loads(local.stdout)["statuses"]
    assert json.loads(served.stdout)["samples"] == 12


def test_an_episode_that_outgrows_the_servers_context_ends_with_its_last_answer(chat_server, score, tmp_path):
    chat_server.answer = lambda prompt: 400 if "samples are wrong" in prompt else completion(WRONG)
    assert score(ids=("p0",), max_turns=3)["statuses"] == {"mismatch": 1}
    assert [row["stop_reason"] for row in Run(tmp_path).rollouts] == ["context_full"]


def test_a_prompt_with_half_of_a_surrogate_pair_is_sent(chat_server):
    chat_server.answer = lambda prompt: completion(prompt)
    server = open_policy("teacher", EvalSettings(problems="unused", base_url=chat_server.url))
    [reply] = server.reply([(Turn("user", "a \ud800 b"),)], Sampling(16, 0.0, 0))
    assert reply.text == "a ? b"
