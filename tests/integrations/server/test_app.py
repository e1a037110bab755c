import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from grading_server import client_of, serving
from tiny_models import INVERTER, RIGHT, WRONG

from rtlgym import load_problems
from rtlgym.episodes.prompts import reference_reply
from rtlgym.integrations.server.guard import MAX_BODY_BYTES

TOKEN = "correct-horse"
HANGS = RIGHT.replace("assign y = ~a;", "reg r; always @* begin r = 0; while (a !== 1'bz) r = ~r; end assign y = r;")
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    references = {"inv": INVERTER, "7": INVERTER, "broken": INVERTER.replace("~a", "~")}
    rows = [{"id": id, "prompt": "Invert.", "reference": text, "top": "top"} for id, text in references.items()]
    path = tmp_path_factory.mktemp("server") / "problems.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture(scope="module")
def server(problems):
    with serving(problems, "--max-queue", 8) as client:
        yield client


def nemo_request(id, *output):
    return {"responses_create_params": {"input": []}, "problem_id": id, "response": {"id": "r", "output": list(output)}}


def message(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def test_grade_and_its_batch_form_give_the_lines_of_the_command(server, cli, problems, tmp_path):
    answers = [{"id": "inv", "completion": text} for text in (RIGHT, WRONG, "", "module \ud83d")]
    answers += [{"id": 7, "completion": RIGHT}, {"id": "broken", "completion": RIGHT}]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)))
    lines = list(map(json.loads, cli("grade", problems, tmp_path / "answers.jsonl", "--json").stdout.splitlines()))
    assert [line["reward"] for line in lines] == [1.4, 0.4, 0, 0, 1.4, None]
    assert [server.post("/grade", content=json.dumps(answer), headers=JSON).json() for answer in answers] == lines
    assert server.post("/grade/batch", content=json.dumps(answers), headers=JSON).json() == lines


@pytest.mark.parametrize("route", ["/grade", "/grade/batch", "/get_reward", "/slime", "/verify"])
def test_a_malformed_request_gets_400_or_422(server, route):
    bodies = [b"", b"{", b"\xff\xfe\x00", b"null", b"[1]", b"{}", b"[" * 100_000, b'{"id": "inv", "completion": NaN}']
    bodies += [b'{"id": "other", "completion": ""}', b'{"query": ["", ""], "prompts": [""], "labels": ["inv"]}']
    assert {server.post(route, content=body, headers=JSON).status_code for body in bodies} == {400, 422}


def test_a_body_or_batch_past_its_limit_is_refused(server):
    assert server.post("/grade", content=iter([b" " * MAX_BODY_BYTES, b"{}"]), headers=JSON).status_code == 413
    assert server.post("/grade/batch", json=[{"id": "inv", "completion": ""}] * 9).status_code == 413


def test_openrlhf_is_paid_for_the_reply_and_not_for_a_design_in_the_prompt(server):
    prompt = f"<|im_start|>user\nAs in:\n{RIGHT}<|im_end|>\n<|im_start|>assistant\n"
    queries = [f"{prompt}{reply}<|im_end|>" for reply in (RIGHT, WRONG, "No.")]
    result = server.post("/get_reward", json={"query": queries, "prompts": [prompt] * 3, "labels": ["inv"] * 3}).json()
    assert result == {"rewards": [1.4, 0.4, 0], "scores": [1, 0, 0], "extra_logs": {"compiled": [1, 1, 0]}}


def test_slime_gets_a_bare_number_and_nothing_for_an_unfinished_thought(server):
    prompts = ["assistant\n", [{"role": "user", "content": "Invert."}], "assistant\n<think>\n"]
    bodies = [{"prompt": prompt, "response": f"{RIGHT}<|im_end|>", "label": "inv"} for prompt in prompts]
    assert [server.post("/slime", json=body).json() for body in bodies] == [1.4, 1.4, 0]


def test_nemo_gym_gets_its_request_back_with_the_reward_of_the_last_message(server):
    thought = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": RIGHT}]}
    assert server.post("/seed_session", json=nemo_request("inv")).json() == {}
    request = nemo_request("inv", message(RIGHT), message(WRONG), thought) | {"_ng_task_index": 3}
    results = [server.post("/verify", json=body).json() for body in (request, nemo_request("broken", message(RIGHT)))]
    assert results[0].items() >= (request | {"reward": 0.4, "mask_sample": False}).items()
    assert (results[1]["mask_sample"], results[1]["failure_kind"]) == (True, "verifier_error")
    assert server.post("/aggregate_metrics", json={"verify_responses": results}).json()["key_metrics"] == {
        "mean/reward": 0.4
    }


def test_the_example_for_nemo_gym_serves_where_gyms_configuration_says():
    example = Path(__file__).parents[3] / "examples/nemo_gym"
    config = yaml.safe_load((example / "config.yaml").read_text())
    config["verilog"]["resources_servers"]["verilog"] |= {"host": "127.0.0.1", "port": 0}
    env = {"NEMO_GYM_CONFIG_DICT": yaml.dump(config), "NEMO_GYM_CONFIG_PATH": "verilog"}
    [problem] = load_problems("generated", count=1)
    with client_of([sys.executable, example / "app.py"], **env) as client:
        request = nemo_request(problem.id, message(reference_reply(problem)))
        assert client.post("/verify", json=request).json()["reward"] == 1.4


def test_a_graders_error_is_a_failed_request_where_the_protocol_has_only_numbers(server):
    assert server.post("/slime", json={"response": RIGHT, "label": "broken"}).status_code == 500
    assert server.post("/get_reward", json={"query": [RIGHT], "labels": ["broken"]}).status_code == 500


def test_it_has_health_metrics_and_an_openapi_page(server):
    server.post("/grade", json={"id": "inv", "completion": RIGHT})
    assert server.get("/health").json() == {"status": "ok", "queued": 0, "max_queue": 8}
    assert 'rtlgym_verdicts_total{status="passed"} 0.0' not in (metrics := server.get("/metrics").text)
    assert 'rtlgym_verdicts_total{status="passed"}' in metrics
    assert "/grade" in server.get("/openapi.json").json()["paths"] and server.get("/docs").is_success


def test_a_full_queue_answers_at_once_and_sigterm_finishes_what_is_in_flight(problems):
    with serving(problems, "--max-queue", 1) as client, ThreadPoolExecutor() as threads:
        slow = threads.submit(client.post, "/grade", json={"id": "inv", "completion": HANGS})
        while not client.get("/health").json()["queued"] and not slow.done():
            time.sleep(0.01)
        refused = client.post("/grade", json={"id": "inv", "completion": RIGHT})
        assert (refused.status_code, refused.headers["Retry-After"], slow.done()) == (503, "1", False)
        client.process.terminate()
        assert slow.result().json()["status"] == "resource_limit"
        assert client.process.wait() == 0


def test_a_token_is_required_once_set_and_is_never_logged():
    [problem] = load_problems("generated:mux", split="test", count=1, seed=9)
    answer = {"id": problem.id, "completion": reference_reply(problem)}
    with serving("generated", "--reward", "binary", RTLGYM_TOKEN=TOKEN) as client:
        for header in ("", "Bearer wrong", "Basic !", "Bearer"):
            assert client.post("/grade", json=answer, headers={"Authorization": header}).status_code == 401
        assert (client.get("/metrics").status_code, client.get("/health").status_code) == (401, 200)
        assert client.post("/grade", json=answer, headers={"Authorization": f"Bearer {TOKEN}"}).json()["reward"] == 1
        assert client.post("/grade", json=answer, auth=("anyone", TOKEN)).json()["reward"] == 1
        client.process.terminate()
        assert TOKEN not in client.said + client.process.stderr.read()


def test_an_open_address_without_a_token_and_a_taken_port_are_refused(cli):
    # These problems do not exist, so even a broken guard could not leave a server listening.
    result = cli("serve", "no-such-problems", "--host", "0.0.0.0", "--port", 0, env={"RTLGYM_TOKEN": ""})
    assert result.returncode == 2 and "RTLGYM_TOKEN" in result.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "generated", "--port", taken.getsockname()[1])
    assert result.returncode == 2 and "cannot listen" in result.stderr
