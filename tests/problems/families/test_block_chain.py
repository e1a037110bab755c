import re

OUTPUTS = {
    r"that register": lambda i, r: r,
    r"(\w+) minus that register": lambda i, r: i[0] - r,
    r"the larger of (\w+) and it": lambda i, r: max(i[0], r),
    r"(\w+) plus (\d+)": lambda i, r: i[0] + i[1],
    r"(\w+) times (\d+)": lambda i, r: i[0] * i[1],
    r"the smaller of (\w+) and (\d+)": lambda i, r: min(i),
}
UPDATES = {"takes": lambda r, i: i, "increases by": lambda r, i: r + i, "is XORed with": lambda r, i: r ^ i}


def model(prompt):
    blocks = []
    sentence = r"Block \d is [\w ]+: (?:its register (.*) (\w+), and )?(\w+) is (.*)\."
    for update, source, sink, words in re.findall(sentence, prompt.text):
        [(match, rule)] = [(m, rule) for pattern, rule in OUTPUTS.items() if (m := re.fullmatch(pattern, words))]
        blocks.append((UPDATES.get(update), source, sink, match.groups(), rule))

    def settle(registers, inputs):
        wires = dict(inputs)
        for register, (_, _, sink, operands, rule) in zip(registers, blocks, strict=True):
            wires[sink] = rule([int(o) if o.isdigit() else wires[o] for o in operands], register) % 2**prompt.width
        return wires

    def step(registers, inputs):
        wires = settle(registers, inputs)
        return [update and update(r, wires[i]) for r, (update, i, *_) in zip(registers, blocks, strict=True)]

    return [0] * 3, step, lambda registers, inputs: list(map(settle(registers, inputs).get, prompt.outputs))


def test_references_do_what_their_prompts_say(check_family):
    check_family("block_chain", model)
