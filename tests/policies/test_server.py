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
from tiny_models import INVERTER, RIGHT, WRONG

from rtlgym.episode import Turn
from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import choose_problems, evaluate_answers, evaluate_policy
from rtlgym.evaluation.models import open_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.policies.policy import Sampling
from rtlgym.runs.folder import Run

BROKEN_OFF = completion(WRONG, "error")
FAULTS = [429, 500, BROKEN_OFF, completion(""), completion(None), {"choices": []}, b"<html>", "hang up", "stall"]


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


@pytest.mark.parametrize("fault", [500, 400, 402, BROKEN_OFF, completion(" ")], ids=str)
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


@pytest.mark.parametrize("status", [503, 402])
def test_a_server_that_is_down_or_unpaid_is_not_asked_for_every_sample(chat_server, score, status):
    chat_server.answer = lambda prompt: status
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


@pytest.mark.parametrize("finish", ["length", "model_length"])
def test_a_reply_cut_off_in_its_reasoning_is_a_failure_and_not_missing(chat_server, score, finish):
    chat_server.answer = lambda prompt: completion(None, finish, reasoning_content=RIGHT)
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
    too_long = (400, "This model's maximum context length is 96 tokens. Lower max_tokens.")
    chat_server.answer = lambda prompt: too_long if "samples are wrong" in prompt else completion(WRONG)
    assert score(ids=("p0",), max_turns=3)["statuses"] == {"mismatch": 1}
    assert [row["stop_reason"] for row in Run(tmp_path).rollouts] == ["context_full"]


def test_a_prompt_with_half_of_a_surrogate_pair_is_sent(chat_server):
    chat_server.answer = lambda prompt: completion(prompt)
    server = open_policy("teacher", EvalSettings(problems="unused", base_url=chat_server.url))
    [reply] = server.reply([(Turn("user", "a \ud800 b"),)], Sampling(16, 0.0, 0))
    assert reply.text == "a ? b"


def test_any_other_400_in_a_later_turn_leaves_the_sample_missing(chat_server, score):
    chat_server.answer = lambda prompt: (400, "Try later.") if "samples are wrong" in prompt else completion(WRONG)
    summary = score(ids=("p0",), max_turns=3, system_prompt="Be brief.")
    assert (summary["missing"], summary["statuses"]) == (1, {})


def like_gpt_5(request):
    if "max_tokens" in request:
        return 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    if request.get("temperature", 1) != 1:
        return 400, "Unsupported value: 'temperature' takes only the default."


def like_gemini(request):
    return (400, 'Unknown name "seed": Cannot find field.') if "seed" in request else None


def saying_no_more(request):
    return (400, "Invalid argument.") if request.keys() & {"seed", "temperature"} else None


@pytest.mark.parametrize(
    ("refuse", "sent"),
    [
        (like_gpt_5, {"max_completion_tokens", "seed"}),
        (like_gemini, {"max_tokens", "temperature"}),
        (saying_no_more, {"max_tokens"}),
    ],
)
def test_what_was_not_asked_for_is_left_out_once_the_server_refuses_it(chat_server, score, refuse, sent, capsys):
    chat_server.refuse, chat_server.answer = refuse, lambda prompt: completion(RIGHT)
    summary = score(retries=0, concurrency=1)
    assert (summary["pass@1"], len(chat_server.requests) <= 14) == (1, True)
    assert chat_server.requests[-1].keys() - {"model", "messages", "authorization"} == sent
    assert ("temperature" in summary["omitted"]) == ("temperature" not in sent)
    assert "The server does not take" in capsys.readouterr().err


def test_what_was_asked_for_is_never_left_out(chat_server, score):
    chat_server.refuse, chat_server.answer = like_gpt_5, lambda prompt: completion(RIGHT)
    with pytest.raises(InputError, match="refuses `temperature`; change --temperature"):
        score(temperature=0.2)


def test_the_flags_reach_the_server_and_its_count_of_tokens_the_summary(chat_server, cli, inverters, tmp_path):
    chat_server.answer = lambda prompt: completion(RIGHT) | {"usage": {"completion_tokens": 21}}
    (tmp_path / "template.txt").write_text("Question: {prompt}")
    flags = ["--top-p", 0.9, "--no-thinking", "--thinking-budget", 50, "--system-prompt", "Be brief.", "--id", "p0"]
    flags += ["--prompt-template", tmp_path / "template.txt", "--extra-body", '{"top_k": 20, "seed": null}', "--json"]
    result = cli("eval", inverters, "--model", "m", "--base-url", chat_server.url, "-o", tmp_path / "out", *flags)
    assert json.loads(result.stdout)["tokens"] == 21
    [request] = chat_server.requests
    assert [message["content"] for message in request["messages"]] == ["Be brief.", "Question: Invert one top(a,y)"]
    assert (request["top_p"], request["top_k"], request["thinking_token_budget"]) == (0.9, 20, 50)
    assert (request["chat_template_kwargs"]["enable_thinking"], "seed" in request) == (False, False)
    assert next(iter(Run(tmp_path / "out").rollouts))["prompt"] == "Question: Invert one top(a,y)"


DRAFT = f"Let me try this.\n{RIGHT}\nBut wait"


@pytest.mark.parametrize(
    ("reply", "short_answer", "passes"),
    [
        (completion(DRAFT, "length"), completion("Easy.</think>OK"), False),
        (completion(RIGHT, "length"), completion("Easy.</think>OK"), False),
        (completion(DRAFT, "length"), completion("Hm", "length"), False),
        (completion(DRAFT, "length"), completion("OK"), True),
        (completion(RIGHT, "length"), 500, True),
        (completion(f"{WRONG}</think>{RIGHT} It", "length"), None, True),
        (completion(None, "stop", reasoning_content=DRAFT), None, False),
        (completion(RIGHT, "length", reasoning=WRONG), None, True),
    ],
)
def test_code_counts_only_outside_a_thought_even_if_the_template_opened_it(
    chat_server, score, reply, short_answer, passes, tmp_path, inverters, grader
):
    chat_server.answer = lambda prompt: reply if "Invert" in prompt else short_answer
    summary = score(ids=("p0", "p1"))
    assert (summary["pass@1"], summary["missing"]) == (passes, 0)
    again = EvalSettings(problems=inverters, ids=("p0", "p1"))
    assert evaluate_answers(Run(tmp_path).rollouts.path, again, tmp_path / "again", grader)["pass@1"] == passes


def call(name, **arguments):
    return {"id": f"id-{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def test_an_agent_acts_by_the_servers_tool_calls(chat_server, score):
    first = [call("write_file", path="design.sv", content=INVERTER), call("read_file"), call("list_files")]
    replies = iter([first, [call("submit")]])
    chat_server.answer = lambda prompt: completion(None, "tool_calls", tool_calls=next(replies))
    assert score(ids=("p0",), agent=True)["pass@1"] == 1
    prompt, calls, *results = chat_server.requests[-1]["messages"]
    assert ("<write" in prompt["content"], calls["tool_calls"]) == (False, first)
    assert [(result["tool_call_id"], result["content"]) for result in results] == [
        ("id-write_file", "Wrote design.sv."),
        ("id-read_file", "read_file needs a string for path."),
        ("id-list_files", "design.sv"),
    ]


def test_an_agent_acts_by_tags_where_the_server_has_no_tools(chat_server, score):
    refusal = (400, '"auto" tool choice requires --enable-auto-tool-choice')
    chat_server.refuse = lambda request: "tools" in request and refusal
    chat_server.answer = lambda prompt: completion(f'<write path="design.sv">{INVERTER}</write><submit/>')
    assert score(ids=("p0",), agent=True)["pass@1"] == 1
    assert "<write" in chat_server.requests[-1]["messages"][0]["content"]


def test_a_call_with_broken_arguments_is_the_models_fault_and_is_not_sent_back(chat_server, score):
    broken = call("write_file") | {"function": {"name": "write_file", "arguments": '{"path": '}}
    chat_server.answer = lambda prompt: completion(None, "tool_calls", tool_calls=[broken])
    assert score(ids=("p0",), agent=True, max_turns=2)["statuses"] == {"no_code": 1}
    _, calls, result = chat_server.requests[-1]["messages"]
    assert (calls["tool_calls"][0]["function"]["arguments"], "JSON object" in result["content"]) == ("{}", True)
