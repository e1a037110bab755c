"""Options that are meant for a GPU, as far as a CPU can run them."""

from pathlib import Path
from statistics import fmean

import pytest
import torch
from loopback import python_on_loopback
from transformers import GenerationConfig

from rtlgym.errors import InputError, SetupError
from rtlgym.evaluation.models import open_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.policies.local.loading import cpu_has_bf16, load_network
from rtlgym.policies.local.location import Weights
from rtlgym.runs.folder import Run
from rtlgym.training.backends.trl import sharding
from rtlgym.training.plan import read_problems, split_problems
from rtlgym.training.settings import RlSettings, SftSettings
from rtlgym.training.stage import open_student, train

STAND_IN = Path(__file__).parents[3] / "plugins" / "vllm_stand_in.py"


@pytest.fixture
def model(tiny_model):
    """Wide enough to be quantized in blocks of 64."""
    return tiny_model(hidden_size=64, intermediate_size=64, head_dim=32, num_key_value_heads=2, initializer_range=0.1)


def test_a_model_held_in_four_bits_learns_by_sft_and_goes_on_in_rl(model, inverters, tmp_path, grader):
    both = {"problems": inverters, "load_in_4bit": True, "max_tokens": 4}
    sft = train(model, SftSettings(**both, steps=20, learning_rate=0.01, eval_every=10), tmp_path / "sft", grader)
    assert list(sft.metrics)[-1]["eval/pass@1"] == 1
    settings = RlSettings(**both, steps=2, temperature=2, eval_every=0)
    layers = {type(layer).__name__ for layer in open_student(str(sft.path), settings).network.modules()}
    assert "Linear4bit" in layers
    rl = train(str(sft.path), settings, tmp_path / "rl", grader)
    assert all(row["pass_rate"] > 0 and row["grad_norm"] > 0 for row in rl.metrics)


def test_a_model_held_in_bf16_learns_and_its_adapter_stays_in_32_bits(model, inverters, tmp_path, grader):
    both = {"problems": inverters, "load_in_bf16": True, "cpu_bf16": True, "max_tokens": 4}
    sft = train(model, SftSettings(**both, steps=20, learning_rate=0.01, eval_every=10), tmp_path / "sft", grader)
    assert list(sft.metrics)[-1]["eval/pass@1"] == 1
    rl = train(str(sft.path), RlSettings(**both, steps=2, temperature=2, eval_every=0), tmp_path / "rl", grader)
    assert all(row["pass_rate"] > 0 and row["grad_norm"] > 0 for row in rl.metrics)
    network = open_policy(str(rl.path), EvalSettings(problems=inverters, load_in_bf16=True)).network
    base = torch.bfloat16 if cpu_has_bf16() or torch.cuda.is_available() else torch.float32
    dtypes = {("lora" in name, weight.dtype) for name, weight in network.named_parameters()}
    assert dtypes == {(False, base), (True, torch.float32)}


def test_sampling_in_four_bits_leaves_the_gradient_as_it_was(model):
    network = load_network(Weights(str(model)), four_bit=True)
    tokens = torch.arange(8)[None]

    def gradient():
        loss = network.train()(tokens, labels=tokens).loss
        return torch.autograd.grad(loss, network.get_input_embeddings().weight)[0]

    before = gradient()
    network.eval().generate(tokens, max_new_tokens=2)
    assert before.any()
    torch.testing.assert_close(gradient(), before)


@pytest.mark.slow
def test_rollouts_and_scores_come_from_the_engine_which_gets_each_steps_weights(tiny_model, inverters, tmp_path):
    model = tiny_model()
    GenerationConfig(eos_token_id=1, do_sample=True, top_p=0.5, repetition_penalty=1.5).save_pretrained(model)
    flags = "--vllm --vllm-memory 0.45 --steps 12 --batch-size 2 --max-tokens 1 --learning-rate 0.02"
    places = ["--problems", inverters, "--model-name", model, "--log-path", tmp_path]
    said = python_on_loopback(STAND_IN, "train", "rl", *places, *flags.split()).stdout
    assert "length 10, memory 0.45" in said
    counts = [said.count(words) for words in ("new weights", "sampled at 1.0, 1.0, 1.0", "sampled at 0, 1.0, 1.0")]
    assert counts == [13, 12 * 2 * 8, 2]
    _, *rows = Run(tmp_path).metrics
    assert rows[0]["engine_gap"] == pytest.approx(0.05, abs=1e-4)
    assert rows[0]["pass_rate"] < 0.3 < 0.6 < fmean(row["pass_rate"] for row in rows[-4:])


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        (RlSettings, {}, "add --vllm"),
        (SftSettings, {}, "add --eval-every 0"),
        (SftSettings, {"eval_every": 0}, "FULL_STATE_DICT"),
    ],
)
def test_what_a_sharded_model_cannot_do_is_refused(grader, monkeypatch, kind, changes, cause):
    monkeypatch.setenv("ACCELERATE_USE_FSDP", "true")
    settings = kind(problems="generated:gates", count=1, test_size=1, **changes)
    with pytest.raises(InputError, match=cause):
        sharding.check(split_problems(read_problems(settings), settings, grader))


def test_a_missing_package_is_named_before_any_work(tiny_llama, inverters, tmp_path, grader, monkeypatch):
    monkeypatch.setattr("rtlgym.training.stage.find_spec", lambda name: None)
    with pytest.raises(SetupError, match="--vllm needs a package: pip install vllm"):
        train(tiny_llama, RlSettings(problems=inverters, vllm=True), tmp_path / "run", grader)
    assert not (tmp_path / "run").exists()
