def model(prompt):
    room = 2 if prompt.says("up to two words", unless="up to one word") else 1
    [taken] = prompt.find(r"leaves if \w+ and (\w+) are both 1")
    offered, din, addend = prompt.find(r"enters if (\w+) and \w+ are both 1, and is stored as (\w+)(?: plus (\d+))?")
    through, drops = f"holds none or {taken} is 1" in prompt.text, f"nothing is stored when {din} is 0" in prompt.text

    def outputs(words, inputs):
        return [len(words) < room or (through and inputs[taken]), bool(words), [*words, 0][0]]

    def step(words, inputs):
        enters = inputs[offered] and outputs(words, inputs)[0] and not (drops and inputs[din] == 0)
        return words[inputs[taken] :] + [inputs[din] + (addend or 0)] * enters

    return [], step, outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("stream_stage", model)
