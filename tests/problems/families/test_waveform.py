def model(prompt):
    seen = {}
    for moment in prompt.waveform():
        outputs = [moment[name] for name in prompt.outputs]
        assert seen.setdefault(tuple(moment[name] for name in prompt.inputs), outputs) == outputs
    return lambda inputs: seen[tuple(inputs[name] for name in prompt.inputs)]


def test_references_do_what_their_prompts_say(check_family):
    check_family("waveform", model)
