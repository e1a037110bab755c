import re


def model(prompt):
    [address] = prompt.find(r"is the word at (\w+)")
    if prompt.says("From address 0 up", unless=r"\d at address"):
        words = dict(enumerate(prompt.numbers(r"it holds ([\d, ]+)")))
    else:
        words = {int(index): int(word) for word, index in re.findall(r"(\d+) at address (\d+)", prompt.text)}
    if "Every other address holds 0" in prompt.text:
        words = dict.fromkeys(range(2 ** prompt.inputs[address]), 0) | words
    return lambda inputs: [words[inputs[address]]]


def test_references_do_what_their_prompts_say(check_family):
    check_family("rom", model)
