"""A user's cookbook script. Arguments: model, problems, log folder."""

import asyncio
import sys

from tinker_cookbook.rl import train
from tinker_cookbook.utils import cost_estimation

from rtlgym.tinker import VerilogDatasetBuilder

cost_estimation.load_model_pricing = lambda **_: None  # It would ask the vendor.
model, problems, folder = sys.argv[1:]
builder = VerilogDatasetBuilder(problems=problems, model_name_for_tokenizer=model, batch_size=2, group_size=4)
config = train.Config(
    dataset_builder=builder,
    model_name=model,
    recipe_name="mine",
    log_path=folder,
    learning_rate=0.01,
    lora_rank=16,
    max_tokens=2,
    max_steps=1,
)
asyncio.run(train.main(config))
