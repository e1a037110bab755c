import shutil
from types import SimpleNamespace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from tiny_models import RIGHT
from transformers import AutoModelForCausalLM, AutoTokenizer

from rtlgym.cli.export import export
from rtlgym.errors import InputError
from rtlgym.policies.local import open_model
from rtlgym.policies.tinker.weights import RemoteWeights
from rtlgym.training.export import export_model
from rtlgym.training.settings import SftSettings
from rtlgym.training.stage import train


@pytest.mark.parametrize("merge", [False, True])
def test_plain_transformers_loads_the_export_and_gives_the_trained_answer(
    tiny_model, inverters, tmp_path, grader, merge
):
    base = tiny_model()
    run = train(base, SftSettings(problems=inverters, steps=20, learning_rate=0.01), tmp_path / "run", grader)
    trained = open_model(str(run.path)).network
    export_model(str(run.path), tmp_path / "out", merge)
    shutil.rmtree(run.path)
    if merge:
        shutil.rmtree(base)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert not (tmp_path / "out" / "optimizer.pt").exists()

    model, tokenizer = (auto.from_pretrained(tmp_path / "out") for auto in (AutoModelForCausalLM, AutoTokenizer))
    asked = [{"role": "user", "content": "Invert one top(a,y)"}]
    prompt = tokenizer.apply_chat_template(asked, add_generation_prompt=True, return_tensors="pt")
    torch.testing.assert_close(model(**prompt).logits, trained(**prompt).logits, atol=1e-4, rtol=1e-4)
    written = model.generate(**prompt, max_new_tokens=5 if merge else 2)[0, prompt["input_ids"].size(1) :]
    assert tokenizer.convert_ids_to_tokens(written) == [RIGHT, "<turn>"]


def test_nothing_is_overwritten_and_a_refusal_leaves_nothing(tiny_llama, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        export_model(tiny_llama, tmp_path.parent, merge=False)
    with pytest.raises(InputError, match="holds no adapter"):
        export_model(tiny_llama, tmp_path / "out", merge=True)
    with pytest.raises(InputError, match="no run folder"):
        export_model("runs/absent", tmp_path / "out", merge=True)
    assert not any(tmp_path.iterdir())


def test_a_checkpoint_of_all_the_weights_is_not_called_an_adapter(tiny_llama, tmp_path, capsys):
    checkpoint = shutil.copytree(tiny_llama, tmp_path / "checkpoint")
    (checkpoint / "trainer_state.json").write_text("{}")
    export(str(checkpoint), tmp_path / "out")
    assert "Wrote the model to" in capsys.readouterr().err


def test_a_tinker_checkpoint_is_no_local_model(tmp_path):
    RemoteWeights("some/model", state_path="tinker://run/weights/1").write(tmp_path)
    with pytest.raises(InputError, match="are on Tinker; use --backend tinker"):
        open_model(str(tmp_path))


@pytest.mark.parametrize("merge", [False, True])
def test_a_tinker_download_is_converted_for_transformers(tiny_llama, tmp_path, monkeypatch, merge):
    """No local server offers the download, so an adapter from disk stands in for it."""
    lora = LoraConfig(target_modules=["q_proj", "down_proj"], init_lora_weights=False)
    trained = get_peft_model(AutoModelForCausalLM.from_pretrained(tiny_llama), lora)
    model = SimpleNamespace(
        weights=RemoteWeights(tiny_llama, state_path="tinker://run/weights/1"),
        server=SimpleNamespace(call=lambda work, cure: work()),
        chat=open_model(tiny_llama).chat,
    )
    monkeypatch.setattr("rtlgym.training.export.open_tinker", lambda name: model)
    monkeypatch.setattr(
        "tinker_cookbook.weights.download", lambda tinker_path, output_dir: trained.save_pretrained(output_dir)
    )
    export_model("tinker://run/weights/1", tmp_path / "out", merge)
    tokens = AutoTokenizer.from_pretrained(tmp_path / "out")("Invert one two", return_tensors="pt")
    loaded = AutoModelForCausalLM.from_pretrained(tmp_path / "out", dtype=torch.float32)
    torch.testing.assert_close(loaded(**tokens).logits, trained(**tokens).logits, atol=0.05, rtol=0)
    with trained.disable_adapter():
        assert not torch.allclose(loaded(**tokens).logits, trained(**tokens).logits, atol=0.05)
