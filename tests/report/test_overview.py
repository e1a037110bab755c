import json

from rtlgym.report.overview import main_settings


def trained(folder, model):
    folder.mkdir()
    config = {"format_version": 1, "kind": "sft", "settings": {"model_name": model}}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder / "checkpoints" / "checkpoint-2")


def first_line(model):
    return main_settings({"kind": "eval", "settings": {"model": model}})[""]


def test_a_checkpoint_is_followed_back_to_the_model_that_its_first_run_began_with(tmp_path):
    checkpoint = trained(tmp_path / "rl", trained(tmp_path / "sft", "maker/base"))
    assert first_line(checkpoint) == {"model": checkpoint, "trained from": "maker/base", "protocol": "rtlgym"}


def test_no_origin_is_given_where_none_is_known(tmp_path):
    itself = trained(tmp_path / "run", str(tmp_path / "run" / "checkpoints" / "checkpoint-2"))
    for model in ("maker/base", str(tmp_path / "gone" / "checkpoints" / "checkpoint-1"), itself):
        assert "trained from" not in first_line(model)


def test_a_control_names_the_stage_that_it_matches():
    settings = {"stages": [["rl", "rl"], ["more", "sft"]], "controls": {"more": "rl"}}
    lines = main_settings({"kind": "recipe", "settings": settings})
    assert (lines["rl"], lines["more"]) == ({}, {"control for": "rl"})
