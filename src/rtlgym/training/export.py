"""A run's last checkpoint as a folder that other programs load: the adapter, or the model with it merged in."""

import shutil
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.policies.local import open_model
from rtlgym.policies.tinker import open_tinker
from rtlgym.policies.tinker.weights import is_on_tinker
from rtlgym.progress import notice
from rtlgym.tools.atomic_folder import atomic_folder


def export_model(name: str, folder: Path, merge: bool) -> None:
    """`folder` appears only once it is whole."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already; name a new or empty folder")
    if not (is_on_tinker(name) or Path(name).expanduser().is_dir()):
        raise InputError(f"there is no run folder {name}")
    with atomic_folder(folder) as draft:
        (_from_tinker if is_on_tinker(name) else _from_disk)(name, draft, merge)


def _from_disk(name: str, folder: Path, merge: bool) -> None:
    model = open_model(name)
    if not model.weights.adapter and not Path(model.weights.base, "trainer_state.json").exists():
        raise InputError(f"{name} holds no adapter; name a run folder or one of its checkpoints")
    model.chat.tokenizer.save_pretrained(folder)
    if model.weights.adapter and not merge:
        for file in Path(model.weights.adapter).glob("adapter_*"):
            shutil.copyfile(file, folder / file.name)
        return
    stops, network = model.stop_tokens(), model.network
    if model.weights.adapter:  # Or else all of the weights were trained.
        notice(f"Merging the adapter into {model.weights.base}.")
        network = network.merge_and_unload()
    network.generation_config.eos_token_id = sorted(stops)  # A base model's own need not include the end of a turn.
    network.save_pretrained(folder)


def _from_tinker(name: str, folder: Path, merge: bool) -> None:
    model = open_tinker(name)
    if not model.weights.state_path:
        raise InputError(f"Tinker does not hand out {name}; give its run folder or its .../weights/... path")
    from tinker_cookbook import weights
    from tinker_cookbook.exceptions import TinkerCookbookError

    notice(f"Downloading {model.weights.state_path}.")
    adapter = str(folder.with_name("download"))
    model.server.call(
        lambda: weights.download(tinker_path=model.weights.state_path, output_dir=adapter),
        cure="The weights are still there; run the same command to try again",
    )
    build = weights.build_hf_model if merge else weights.build_lora_adapter
    try:
        build(
            base_model=model.weights.base_model, adapter_path=adapter, output_path=str(folder), trust_remote_code=False
        )
    except TinkerCookbookError as error:
        raise InputError(f"tinker-cookbook cannot convert {name}: {error}") from error
    model.chat.tokenizer.save_pretrained(folder)
