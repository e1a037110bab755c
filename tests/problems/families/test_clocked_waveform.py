from itertools import pairwise


def model(prompt):
    q, x = prompt.find(r"depends on (\w+) and (\w+) alone")
    seen = {}
    for now, then in pairwise(prompt.waveform()):
        assert seen.setdefault((now[q], now[x]), then[q]) == then[q]
    return prompt.register(lambda state, inputs: seen[state, inputs[x]])


def test_references_do_what_their_prompts_say(check_family):
    check_family("clocked_waveform", model)
