"""One GRPO step of 4 groups of 8, under rtlgym and under TRL's stock `GRPOTrainer` with our reward function.

    python benchmarks/grpo_speed.py [MODEL]

MODEL is the demo's SFT run by default. Both sides get the same problems and adapter, and draw their own replies.
Loading the model is not timed. The stock side has bf16 and activation checkpointing off, which is its best on a CPU.
"""

import sys
import tempfile
import time
from pathlib import Path

from clock import timed
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from rtlgym import Grader, verilog_reward_func
from rtlgym.episodes.dialogue import Dialogue
from rtlgym.pipeline.recipe import read_recipe
from rtlgym.policies.local import open_model
from rtlgym.problem import DESIGN
from rtlgym.problems.mixes import Mix
from rtlgym.training.plan import Plan, read_problems
from rtlgym.training.settings import RlSettings
from rtlgym.training.stage import run_stage

name = (sys.argv[1:] or ["runs/demo/sft"])[0]
settings = RlSettings(
    problems=read_recipe("demo").eval.problems, count=4, seed=1, steps=1, max_tokens=128, reward="pass-rate"
)
mix = read_problems(settings)
problems = mix.problems


def note_last_call(method):
    def noted(*arguments):
        last_calls[method.__name__] = time.perf_counter()
        return method(*arguments)

    setattr(Dialogue, method.__name__, noted)


last_calls = {}
note_last_call(Dialogue.start_reacting)
note_last_call(Dialogue.finish_reacting)

with tempfile.TemporaryDirectory() as folder, Grader(cache=False) as grader:
    model = open_model(name)
    print(f"On {model.network.device}")
    ours = timed(lambda: run_stage(Plan(settings, mix, Mix()), model, Path(folder, "ours"), grader))

    model = open_model(name)
    rows = [{"prompt": [{"role": "user", "content": p.prompt}], "reference": p.reference[DESIGN]} for p in problems]
    config = GRPOConfig(
        folder,
        max_steps=1,
        num_generations=8,
        per_device_train_batch_size=8,
        gradient_accumulation_steps=4,
        max_completion_length=settings.max_tokens,
        use_cpu=model.network.device.type == "cpu",
        bf16=False,
        activation_checkpointing=False,
        save_strategy="no",
        report_to="none",
    )
    dataset, tokenizer = Dataset.from_list(rows), model.chat.tokenizer
    stock = timed(GRPOTrainer(model.network, verilog_reward_func, config, dataset, processing_class=tokenizer).train)

for label, (cpu, wall) in {"rtlgym": ours, "stock GRPOTrainer": stock}.items():
    print(f"{label:<20}{cpu:7.1f} s CPU {wall:7.1f} s wall")
wait = last_calls["finish_reacting"] - last_calls["start_reacting"]
print(f"The last verdict came {wait:.2f} s after the last reply, which is {wait / ours[1]:.1%} of rtlgym's step.")
