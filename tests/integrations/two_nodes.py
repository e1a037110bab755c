"""Runs commands on two Ray nodes, and kills a worker during each. Its argument is the commands' words, as JSON."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from ray.cluster_utils import Cluster

ray, rtlgym = (Path(sys.executable).with_name(name) for name in ("ray", "rtlgym"))
subprocess.run([ray, "get-auth-token", "--generate"], capture_output=True, check=True)
cluster, node = Cluster(), {"node_ip_address": "127.0.0.1", "num_cpus": 1, "include_dashboard": False}
cluster.add_node(**node)
cluster.add_node(**node)
# This script has a process namespace of its own, so every process that it sees is its own.
raylets = [process for process in psutil.process_iter(["name"]) if process.info["name"] == "raylet"]

for words in json.loads(sys.argv[1]):
    with Path(f"{words[0]}.out").open("w") as output:
        command, nodes = subprocess.Popen([rtlgym, *words, "--ray", cluster.address], stdout=output), set()
    while command.poll() is None and len(nodes) < 2:
        for raylet in set(raylets) - nodes:
            for worker in raylet.children():
                with suppress(psutil.Error):
                    if "ray::_on_node" in worker.cmdline():
                        if not nodes:
                            worker.kill()
                        nodes.add(raylet)
        time.sleep(0.05)
    if command.wait() or len(nodes) < 2:
        sys.exit(f"{words[0]} exited with {command.returncode}, and {len(nodes)} nodes did the work")
