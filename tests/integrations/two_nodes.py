"""Grades on two Ray nodes, and kills a worker midway. It takes the arguments of `grade`."""

import subprocess
import sys
from pathlib import Path

import psutil
from ray.cluster_utils import Cluster

arguments = sys.argv[1:]
ray, rtlgym = (Path(sys.executable).with_name(name) for name in ("ray", "rtlgym"))
subprocess.run([ray, "get-auth-token", "--generate"], capture_output=True, check=True)
cluster, node = Cluster(), {"node_ip_address": "127.0.0.1", "num_cpus": 1, "include_dashboard": False}
cluster.add_node(**node)
cluster.add_node(**node)

grading = subprocess.Popen([rtlgym, "grade", *arguments, "--ray", cluster.address], stdout=subprocess.PIPE, text=True)
raylets, nodes = {p.pid for p in psutil.process_iter(["name"]) if p.info["name"] == "raylet"}, set()
for line in grading.stdout:
    print(line, end="")
    # This script has a process namespace of its own, so every worker that it sees is its own.
    for process in psutil.process_iter(["cmdline", "ppid"]):
        if process.info["ppid"] in raylets and "ray::_on_node" in (process.info["cmdline"] or ()):
            if not nodes:
                process.kill()
            nodes.add(process.info["ppid"])
sys.exit(grading.wait() or (None if len(nodes) == 2 else f"{len(nodes)} nodes did the work"))
