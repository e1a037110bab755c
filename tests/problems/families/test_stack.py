def model(prompt):
    [depth] = prompt.find(r"of up to (\d+) entries")
    push, din, pop = prompt.find(r"a 1 on (\w+) requests a push of (\w+), and a 1 on (\w+) requests a pop")
    [winner] = prompt.find(r"as if only the (push|pop)|replaces the top one, and an empty stack just takes the push")
    counts = prompt.says("is the number of entries", unless="empty and full are 1")

    def step(entries, inputs):
        if inputs[push] and inputs[pop] and not winner:
            return [*entries[:-1], inputs[din]]
        if inputs[push] and not (inputs[pop] and winner == "pop"):
            return [*entries, inputs[din]][:depth]
        return entries[:-1] if inputs[pop] else entries

    def outputs(entries, inputs):
        return [[0, *entries][-1], *([len(entries)] if counts else [not entries, len(entries) == depth])]

    return [], step, outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("stack", model)
