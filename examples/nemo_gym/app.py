"""A resources server of NeMo Gym that becomes `rtlgym serve`, on the host and port that Gym has chosen for it."""

import os
import sys

import yaml

config = yaml.safe_load(os.environ["NEMO_GYM_CONFIG_DICT"])[os.environ["NEMO_GYM_CONFIG_PATH"]]
[server] = config["resources_servers"].values()
flags = ["--host", server["host"], "--port", str(server["port"])]
os.execv(sys.executable, [sys.executable, "-m", "rtlgym", "serve", *server["arguments"], *flags])
