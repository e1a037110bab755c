def model(prompt):
    [depth] = prompt.find(r"holds up to (\d+) entries")
    [pop] = prompt.find(r"A read happens if (\w+) is 1 and it is not empty")
    push, din = prompt.find(r"A write happens if (\w+) is 1 and it is not full, and adds (\w+)")
    swaps = prompt.says("a write also happens", unless="a write is ignored")
    ahead = prompt.says("always shows the oldest entry, or 0", unless=f"sets {prompt.out} to 0")
    counts = "is the number of entries" in prompt.text

    def step(state, inputs):
        entries, last = state
        reads = inputs[pop] and entries
        writes = inputs[push] and (len(entries) < depth or (swaps and reads))
        if reads:
            last, *entries = entries
        return [*entries, inputs[din]] if writes else entries, last

    def outputs(state, inputs):
        entries, last = state
        data = next(iter(entries), 0) if ahead else last
        return [data, not entries, len(entries) == depth, *([len(entries)] if counts else [])]

    return ([], 0), step, outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("fifo", model)
