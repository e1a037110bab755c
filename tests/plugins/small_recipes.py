"""A shipped recipe with a tiny model, a few problems and one step. As a script, it calls `run_small`."""

import sys
from dataclasses import replace
from pathlib import Path

from rtlgym import Grader
from rtlgym.pipeline.recipe import read_recipe
from rtlgym.pipeline.run import run_recipe
from rtlgym.problems.mixes import parse_sources
from rtlgym.problems.sources import is_generated


def run_small(name, model, benchmark, folder):
    """`benchmark` stands in for each that the recipe would download."""
    small = {"count": 4, "max_tokens": 2, "steps": 1, "batch_size": 2, "group_size": 4, "test_size": 2, "validation": 2}

    def shrunk(settings):
        changes = small | {"teacher_model": model, "epochs": None, "lora_rank": 16}
        changes |= {"vllm": False, "micro_batch_size": None, "overlong_buffer": 0, "resample": 0, "warmup_steps": 0}
        changes["vllm_memory"] = None
        changes["trl"] = tuple(item for item in getattr(settings, "trl", ()) if not item.startswith("repetition"))
        if not all(is_generated(source.name) for source in parse_sources(settings.problems)):
            changes["problems"] = benchmark
        if getattr(settings, "decontaminate", ()):
            changes["decontaminate"] = ("generated:crc" if "problems" in changes else benchmark,)
        return replace(settings, **{key: value for key, value in changes.items() if hasattr(settings, key)})

    recipe = read_recipe(name)
    stages = {title: shrunk(stage) for title, stage in recipe.stages.items()}
    stages |= {title: replace(stages[title], steps=None) for title in recipe.controls}
    also = {title: shrunk(settings) for title, settings in recipe.also.items()}
    validation = recipe.validation and shrunk(recipe.validation)
    recipe = replace(
        recipe, model_name=model, eval=shrunk(recipe.eval), stages=stages, also=also, validation=validation
    )
    with Grader() as grader:
        return run_recipe(recipe.for_seed(0), Path(folder), grader)


if __name__ == "__main__":
    run_small(*sys.argv[1:])
