"""An agent under real chat templates and renderers, whose replies are rendered by the template itself."""

import json

import pytest
from tinker_cookbook.renderers import get_renderer
from tiny_models import INVERTER, real_template_tokenizer
from transformers import LlamaConfig

from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.policies.local.chat import ChatTemplate
from rtlgym.policies.tinker.rendering import Rendering
from rtlgym.problems.sources import load_problems

WRITE = {"name": "write_file", "arguments": {"path": "design.sv", "content": INVERTER}}


def chat_of(template, renderer=None):
    tokenizer = real_template_tokenizer(template)
    if renderer:
        return Rendering(get_renderer(renderer, tokenizer), 9999)
    return ChatTemplate(tokenizer, LlamaConfig(max_position_embeddings=9999))


def written(chat, function):
    """The tokens of a reply that makes one call."""
    messages = [{"role": "user", "content": "?"}]
    prompt = chat.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    messages.append({"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": function}]})
    return chat.encode(chat.tokenizer.apply_chat_template(messages, tokenize=False).removeprefix(prompt).rstrip())


@pytest.mark.parametrize(
    ("template", "renderer", "shown"),
    [
        ("qwen3", None, "<|im_end|>\n<|im_start|>user\n<tool_response>\nWrote design.sv.\n</tool_response>"),
        ("qwen3_5_think", None, "</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>\nWrote design.sv."),
        ("llama3_1", None, '}}<|eot_id|><|start_header_id|>ipython<|end_header_id|>\n\n"Wrote design.sv."'),
        ("gptoss", None, "}<|call|><|start|>functions.write_file to=assistant"),
        ("qwen3", "qwen3", "<tool_response>\nWrote design.sv.\n</tool_response>"),
        ("gptoss", "gpt_oss_no_sysprompt", "}<|call|><|start|>functions.write_file to=assistant"),
    ],
)
def test_an_agent_acts_by_its_templates_tool_calls(template, renderer, shown, inverters, grader):
    chat = chat_of(template, renderer)
    dialogue = Dialogue(Task(load_problems(inverters)[0]), EpisodeSettings(3, True, system_prompt="Be brief."))
    for function in (WRITE, {"name": "submit", "arguments": {}}):
        prompt = chat.prompt_tokens(dialogue.conversation)
        dialogue.react(chat.reply(prompt, written(chat, function), cut_off=False), grader)
    seen = chat.decode(prompt)
    assert all(text in seen for text in (shown, "run_testbench", "Be brief.")), seen
    assert "<write" not in seen
    assert dialogue.episode().verdict.passed
    assert "write_file" in json.dumps(dialogue.episode().to_dict()["turns"][0]["calls"])


@pytest.mark.parametrize(("template", "renderer"), [("smollm2", None), ("deepseekv3", None), ("qwen3", "role_colon")])
def test_a_template_that_cannot_offer_tools_is_told_of_the_tags(template, renderer, inverters):
    chat, dialogue = chat_of(template, renderer), Dialogue(Task(load_problems(inverters)[0]), EpisodeSettings(3, True))
    assert "<write path=" in chat.decode(chat.prompt_tokens(dialogue.conversation))
