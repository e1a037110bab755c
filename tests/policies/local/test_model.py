import pytest
import torch
from peft import LoraConfig, get_peft_model
from tiny_models import CONTEXT_LENGTH, RIGHT
from transformers import BertConfig, T5Config

from rtlgym.episode import StopReason, Turn
from rtlgym.errors import InputError
from rtlgym.policies.local import open_model
from rtlgym.policies.local.merging import merged
from rtlgym.policies.policy import Sampling

ASK = (Turn("user", "Invert one"),)


def with_adapter(model):
    torch.manual_seed(0)
    model.network = get_peft_model(model.network, LoraConfig(target_modules="all-linear", init_lora_weights=False))
    return model


def test_a_seed_fixes_the_samples_and_leaves_the_trainers_random_numbers_alone(tiny_llama):
    model = open_model(tiny_llama)
    first = model.reply([ASK] * 8, Sampling(6, 1.0, seed=1))
    state = torch.get_rng_state()
    assert model.reply([ASK] * 8, Sampling(6, 1.0, seed=1)) == first
    assert model.reply([ASK] * 8, Sampling(6, 1.0, seed=2)) != first
    assert len(set(first)) > 1
    assert torch.equal(torch.get_rng_state(), state)


def test_sampling_uses_the_adapter_and_leaves_every_weight_as_it_was(tiny_llama):
    model = with_adapter(open_model(tiny_llama))
    model.network.train()
    tokens = torch.tensor([model.chat.prompt_tokens(ASK)])
    before = model.network(tokens).logits
    replies = model.reply([ASK] * 32, Sampling(6, 1.0, 0))
    assert replies != open_model(tiny_llama).reply([ASK] * 32, Sampling(6, 1.0, 0))
    assert torch.equal(model.network(tokens).logits, before)
    assert model.network.training


def test_an_adapters_folder_finds_its_base(tiny_llama, tmp_path):
    model = with_adapter(open_model(tiny_llama))
    model.network.save_pretrained(tmp_path)
    sampling = Sampling(6, 1.0, 0)
    assert open_model(str(tmp_path)).reply([ASK] * 8, sampling) == model.reply([ASK] * 8, sampling)


@pytest.mark.parametrize(("chat", "stop"), [(True, "<turn>"), (False, "<eos>")])
def test_a_reply_to_imitate_ends_with_the_token_that_stops_sampling(tiny_model, chat, stop):
    chat = open_model(tiny_model(chat=chat)).chat
    tokens = chat.example(ASK, RIGHT)[1]
    assert chat.tokenizer.convert_ids_to_tokens(tokens) == [RIGHT, stop]
    assert tokens[-1] in chat.stop_tokens


@pytest.mark.parametrize("model_type", ["llama", "gpt2"])
def test_a_reply_stops_at_the_end_of_the_context_and_the_prompt_stays_whole(tiny_model, model_type, capsys):
    model = open_model(tiny_model(model_type))
    model.chat.stop_tokens = frozenset([99])
    model.network.generation_config.eos_token_id = None
    long = (Turn("user", "one " * 50),)
    model.check_fit({"long": long}, 4096)
    assert "Their replies stop at its end" in capsys.readouterr().err
    [reply] = model.reply([long], Sampling(4096, 1.0, 0))
    assert reply.prompt_tokens.count(model.chat.tokenizer.convert_tokens_to_ids("one")) == 50
    assert len(reply.prompt_tokens) + len(reply.tokens) == CONTEXT_LENGTH
    assert reply.stop_reason is StopReason.MAX_TOKENS


def test_what_is_no_causal_model_is_refused_with_the_cause(tmp_path):
    BertConfig().save_pretrained(tmp_path / "bert")
    T5Config().save_pretrained(tmp_path / "t5")
    (tmp_path / "empty").mkdir()
    causes = {"bert": "causal", "t5": "causal", "empty": "holds no model", "absent": "unknown model"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            open_model(str(tmp_path / name))


def test_merging_in_bf16_keeps_on_average_a_change_that_is_too_small_to_round_to():
    base = torch.nn.Sequential(torch.nn.Linear(256, 256, bias=False, dtype=torch.bfloat16))
    base.device = torch.device("cpu")
    network = get_peft_model(base, LoraConfig(r=1, lora_alpha=1, target_modules=["0"]))
    layer = base[0]
    for weight, value in ((layer.weight, 1.0), (layer.lora_A.default.weight, 1.0), (layer.lora_B.default.weight, 1e-3)):
        weight.data.fill_(value)
    with merged(network):
        assert (layer.merged, layer.weight.dtype) == (True, torch.bfloat16)
        assert layer.weight.float().mean().item() - 1 == pytest.approx(1e-3, rel=0.05)
    assert not layer.merged
    assert (layer.weight == 1).all()


def test_cudnn_attention_is_off_only_while_sampling(tiny_llama):
    model, seen = open_model(tiny_llama), []
    model.network.register_forward_hook(lambda *_: seen.append(torch.backends.cuda.cudnn_sdp_enabled()))
    model.reply([ASK], Sampling(2, 0, 0))
    assert (set(seen), torch.backends.cuda.cudnn_sdp_enabled()) == ({False}, True)
