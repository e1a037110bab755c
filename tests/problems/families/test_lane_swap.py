def model(prompt):
    [a] = prompt.inputs
    count, size = prompt.find(r"have (\d+) lanes of (\d+) bits")
    listed = prompt.numbers(r"lanes ([\d, ]+) of \w+\.")
    if prompt.says("go to lanes", unless="From the most significant down"):
        moves = list(enumerate(listed))
    else:
        moves = list(zip(listed, reversed(range(count)), strict=True))
    return lambda inputs: [sum((inputs[a] >> old * size) % 2**size << new * size for old, new in moves)]


def test_references_do_what_their_prompts_say(check_family):
    check_family("lane_swap", model)
