"""Each setting of an RL stage has its effect, on the real trainer."""

from collections import Counter
from itertools import count
from statistics import fmean

import pytest
import torch
from safetensors.torch import load_file
from tiny_models import write_inverters

from rtlgym.episode import Episode, StopReason, Turn
from rtlgym.errors import InputError
from rtlgym.training.export import export_model
from rtlgym.training.groups import score
from rtlgym.training.settings import RlSettings, SftSettings
from rtlgym.training.stage import train
from rtlgym.verdict import Stage, Status, Verdict

SHARED = {"steps": 1, "batch_size": 2, "max_tokens": 1, "learning_rate": 0.02, "test_size": 0, "save_every": 0}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return write_inverters(tmp_path_factory.mktemp("pair") / "pair.jsonl", 2)


@pytest.fixture
def rl(tiny_llama, pair, tmp_path, grader):
    numbers = count()

    def run(model=tiny_llama, **changes):
        settings = RlSettings(**SHARED | {"problems": pair, "group_size": 6} | changes)
        return train(str(model), settings, tmp_path / str(next(numbers)), grader)

    return run


def column(run, name):
    return [row[name] for row in run.metrics]


def adapter(run):
    return load_file(run.last_checkpoint().path / "adapter_model.safetensors")


@pytest.mark.parametrize("curriculum", [False, True])
def test_a_mix_keeps_its_weights_and_each_rollout_and_figure_names_its_source(tiny_model, rl, pair, curriculum):
    mix = {"problems": (f"{pair}@3", "generated:gates@1"), "count": 4, "curriculum": curriculum}
    run = rl(tiny_model(max_position_embeddings=1024), **mix, steps=2, batch_size=4, group_size=2, test_size=1)
    assert Counter(row["source"] for row in run.rollouts) == {pair: 12, "generated:gates": 4}
    assert all(row["id"].startswith("gates") == (row["source"] != pair) for row in run.rollouts)
    before, first, last = run.metrics
    own = [row["reward"] for row in run.rollouts if (row["step"], row["source"]) == (1, pair)]
    assert first[f"source/{pair}/reward"] == pytest.approx(fmean(own))
    assert first["family/gates/pass_rate"] == before["eval/family/gates/pass@1"] == 0
    assert last["eval/source/generated:gates/pass@1"] == 0
    assert [(row["step"], row["source"], "completion" in row) for row in run.held_out] == [
        (step, "generated:gates", True) for step in (0, 2)
    ]


def test_other_weights_do_not_resume(tiny_llama, pair, inverters, tmp_path, grader):
    train(tiny_llama, SftSettings(problems=(f"{pair}@1", f"{inverters}@1"), **SHARED), tmp_path, grader)
    with pytest.raises(InputError, match=r"problem_shares was \[0.5, 0.5\]"):
        train(tiny_llama, SftSettings(problems=(f"{pair}@3", f"{inverters}@1"), **SHARED), tmp_path, grader)


def test_replay_adds_the_loss_and_gradient_of_sft_at_any_temperature(rl, tiny_llama, pair, tmp_path, grader):
    [sft] = train(tiny_llama, SftSettings(problems=pair, **SHARED), tmp_path / "sft", grader).metrics
    # So narrow a top-p leaves one reply, and so no reward to learn from.
    [row] = rl(replay=(pair,), replay_coef=0.5, temperature=0.7, top_p=0.01).metrics
    assert row["groups_with_signal"] == 0
    assert (row["replay_loss"], row["grad_norm"]) == pytest.approx((sft["loss"], sft["grad_norm"] / 2), rel=1e-4)


def test_the_kl_is_to_the_adapter_that_the_stage_began_with_and_holds_the_model_there(rl):
    start = rl()
    loose, tight = (rl(start.path, steps=8, learning_rate=0.004, kl_coef=coef) for coef in (1e-6, 300))
    assert column(loose, "kl")[0] == pytest.approx(0, abs=1e-6)
    assert column(tight, "kl")[-1] < column(loose, "kl")[-1] / 2


def test_a_higher_clip_clips_fewer_tokens_of_the_later_updates(rl):
    narrow, high = (rl(updates_per_step=2, clip_low=1, clip_high=clip, group_size=12) for clip in (0.01, 100))
    assert column(narrow, "step") == [narrow.last_checkpoint().step] == [1]
    assert column(narrow, "clipped")[0] > column(high, "clipped")[0] == 0
    assert column(narrow, "grad_norm") != column(high, "grad_norm")


def test_each_loss_weighs_the_same_rollouts_in_its_own_way(rl):
    names = ("dapo", "grpo", "dr_grpo", "cispo", "gspo")
    runs = [rl(loss_fn=name, max_tokens=3, updates_per_step=2) for name in names]
    assert all(list(run.rollouts) == list(runs[0].rollouts) for run in runs)
    assert len({round(column(run, "grad_norm")[0], 5) for run in runs}) == len(names)


def test_resampling_trains_on_groups_with_a_signal_and_logs_the_rest(rl):
    run = rl(steps=3, group_size=2, resample=8)
    assert max(column(run, "groups_played")) > 2
    for step in (1, 2, 3):
        kept = [row for row in run.rollouts if row["step"] == step and not row.get("masked")]
        assert len(kept) == 4 and kept[0]["reward"] != kept[1]["reward"] and kept[2]["reward"] != kept[3]["reward"]


def test_masked_overlong_replies_get_no_gradient(rl):
    """A reply of one token is cut off unless that token ends it, and all replies that end are then empty."""
    plain, masked = rl(), rl(mask_overlong=True)
    assert all(row.get("masked", False) == (row["stop_reason"] == "max_tokens") for row in masked.rollouts)
    assert column(plain, "reward") == column(masked, "reward")
    assert column(plain, "grad_norm") != column(masked, "grad_norm")


@pytest.mark.parametrize(
    ("buffer", "length", "reward"), [(4, 6, 1), (4, 7, 0.875), (4, 10, 0.5), (0, 9, 1), (0, 10, 0.5)]
)
def test_the_overlong_penalty_grows_over_the_buffer(buffer, length, reward):
    settings = RlSettings(problems="-", reward="binary", max_tokens=10, overlong_penalty=0.5, overlong_buffer=buffer)
    turn, verdict = Turn("assistant", "", True, (0,) * length), Verdict(Status.PASSED, Stage.TEST, "")
    episode = Episode("p", (turn,), (verdict,), StopReason.MAX_TOKENS if length == 10 else StopReason.FINISHED)
    assert score(episode, settings).reward == reward


def test_the_rate_warms_up_and_then_follows_its_schedule(tiny_llama, pair, tmp_path, grader):
    for schedule, rates in {"constant": [0, 0.5, 1, 1, 1], "cosine": [0, 0.5, 1, 0.75, 0.25]}.items():
        settings = SftSettings(problems=pair, **SHARED | {"steps": 5}, warmup_steps=0.4, lr_schedule=schedule)
        run = train(tiny_llama, settings, tmp_path / schedule, grader)
        assert column(run, "learning_rate") == pytest.approx([0.02 * rate for rate in rates])


def test_smaller_forward_passes_accumulate_to_the_same_gradient(rl, tiny_llama, pair, tmp_path, grader):
    def sft(size):
        settings = SftSettings(problems=pair, micro_batch_size=size, **SHARED)
        return train(tiny_llama, settings, tmp_path / f"sft-{size}", grader)

    for whole, parts in ((sft(None), sft(1)), (rl(max_tokens=3), rl(max_tokens=3, micro_batch_size=1))):
        assert column(parts, "grad_norm") == pytest.approx(column(whole, "grad_norm"), rel=1e-4)
    with pytest.raises(InputError, match="change --micro-batch-size"):
        rl(micro_batch_size=4)


def test_a_system_prompt_is_read_in_sft_rollouts_and_scores(rl, tiny_llama, pair, tmp_path, grader):
    def loss(name, **more):
        return column(train(tiny_llama, SftSettings(problems=pair, **SHARED, **more), tmp_path / name, grader), "loss")

    assert loss("without") != loss("with", system_prompt="two two")
    assert column(rl(), "entropy") != column(rl(system_prompt="two two"), "entropy")
    with pytest.raises(InputError, match="too long"):
        rl(system_prompt="two " * 100)


def test_a_whole_model_is_trained_resumed_and_goes_on_in_rl(rl, tiny_llama, pair, tmp_path, grader):
    def sft(folder, steps):
        settings = SftSettings(problems=pair, full_finetune=True, **SHARED | {"steps": steps})
        return train(tiny_llama, settings, tmp_path / folder, grader).last_checkpoint().path

    sft("broken", 2)
    resumed, whole, base = (
        load_file(f"{p}/model.safetensors") for p in (sft("broken", 4), sft("whole", 4), tiny_llama)
    )
    torch.testing.assert_close(resumed, whole)
    assert not any(torch.equal(whole[name], base[name]) for name in base)
    export_model(str(tmp_path / "whole"), tmp_path / "export", merge=False)
    torch.testing.assert_close(load_file(tmp_path / "export" / "model.safetensors"), whole)
    kl = column(rl(tmp_path / "whole", full_finetune=True, kl_coef=0.01, steps=2, temperature=2, cpu_bf16=True), "kl")
    assert kl[0] < 1e-3 < kl[1]


def test_any_other_field_of_trls_passes_through(rl):
    frozen = rl(trl=("max-grad-norm=1e-20", "lr_scheduler_kwargs={}", "scale_rewards=batch"))
    assert max(weight.abs().max() for name, weight in adapter(frozen).items() if "lora_B" in name) < 1e-9
    assert column(rl(trl=("num_iterations=2",), steps=2), "step") == [1, 2]
    assert column(rl(trl=("entropy_coef=0.1",), top_p=0.01), "grad_norm")[0] > 0


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("weight_decay", "NAME=VALUE"),
        ("weight_decai=1", "did you mean weight_decay"),
        ("weight_decay=much", "valid number"),
        ("beta=0.1", "use --kl-coef"),
        ("top_k=5", "add --vllm"),
        ("optim=nothing", "nothing"),
    ],
)
def test_a_field_that_would_not_work_is_refused_before_there_is_a_folder(rl, tmp_path, item, cause):
    with pytest.raises(InputError, match=cause):
        rl(trl=(item,))
    assert not any(tmp_path.iterdir())


def test_a_rate_far_too_high_is_named_as_the_cause(rl, capsys):
    start = rl(steps=3).path
    capsys.readouterr()
    rl(start, steps=8, learning_rate=20)
    said = capsys.readouterr().err
    assert "lower --learning-rate" in said and "--temperature" not in said
    assert all(words in said for words in ("reply_tokens 1", "cut_off ", " left"))
