"""`rtlgym serve` under 256 clients, beside `rtlgym grade` on the same kind of answers. Neither uses the verdict cache.

It starts its own server on loopback, and stops after `--seconds` or a million requests. Every answer is a distinct
design, and every reply must equal `grade`'s line for its kind. The clients share the machine with the server.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import psutil

from rtlgym import load_problems
from rtlgym.episodes.prompts import reference_reply

RTLGYM = [sys.executable, "-m", "rtlgym"]
CLIENTS, MOST_REQUESTS, MOST_SECONDS, REPLY_SECONDS = 256, 1_000_000, 900, 120
EDITS = (("", ""), (" = ", " = ~"), (" <= ", " <= ~"), ("posedge", "negedge"))
KINDS = [
    (problem.id, reference_reply(problem).replace(*edit))
    for problem in load_problems("generated", count=16)
    for edit in EDITS
]


def answer(number):
    id, reply = KINDS[number % len(KINDS)]
    return json.dumps({"id": id, "completion": reply.replace("endmodule", f"wire w{number:07}; endmodule", 1)})


def rate_of(times):
    """Answers a second, after the first group of each problem, which also runs its reference."""
    return (len(times) - CLIENTS) / (times[-1] - times[CLIENTS - 1])


def measure_grade(count):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "answers.jsonl")).write_text("\n".join(map(answer, range(count))))
        command = [*RTLGYM, "grade", "generated", path, "--json", "--no-cache"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as grade:
            timed = [(time.monotonic(), line) for line in grade.stdout]
    assert len(timed) == count
    return rate_of([moment for moment, _ in timed]), [json.loads(line) for _, line in timed[: len(KINDS)]]


async def post(reader, writer, body):
    """An HTTP library would take a share of the cores that are being measured."""
    head = f"POST /grade HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    writer.write(f"{head}\r\n\r\n{body}".encode())
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    return json.loads(await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0])))


async def measure_server(port, process, seconds, expected):
    numbers, outcomes, times, memory = iter(range(MOST_REQUESTS)), Counter(), [], []
    deadline = time.monotonic() + seconds

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in numbers:
            try:
                line = await asyncio.wait_for(post(reader, writer, answer(number)), REPLY_SECONDS)
            except (OSError, EOFError):
                outcomes["lost"] += 1
                break
            outcomes["right" if line == expected[number % len(KINDS)] else "wrong"] += 1
            times.append(time.monotonic())
            if times[-1] > deadline:
                break
        writer.close()

    clients = asyncio.gather(*(client() for _ in range(CLIENTS)))
    while not (await asyncio.wait([clients], timeout=seconds / 50))[0]:
        memory.append(process.memory_info().rss / 2**20)
    await clients
    return rate_of(times), outcomes, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = parser.parse_args().seconds
    if not 1 <= seconds <= MOST_SECONDS:
        parser.error(f"--seconds must be from 1 to {MOST_SECONDS}")
    grade_rate, expected = measure_grade(2 * CLIENTS + 12 * seconds)
    command = [*RTLGYM, "serve", "generated", "--port", "0", "--no-cache", "--token", ""]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(next(line for line in server.stderr if line.startswith("Serving on")).rpartition(":")[2])
            rate, outcomes, memory = asyncio.run(measure_server(port, psutil.Process(server.pid), seconds, expected))
        finally:
            server.terminate()
    fifths = [median(memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] or memory) for n in range(5)]
    print(f"grade: {grade_rate:.1f} answers/s")
    print(f"serve: {rate:.1f} answers/s for {CLIENTS} clients over {seconds} s, {rate / grade_rate:.0%} of grade's")
    print(f"replies: {outcomes['right']} right, {outcomes['wrong']} wrong or swapped, {outcomes['lost']} lost")
    print(f"the server's memory in each fifth of the run: {', '.join(f'{value:.0f}' for value in fifths)} MB")
    sys.exit(bool(outcomes["wrong"] or outcomes["lost"]))


if __name__ == "__main__":
    main()
