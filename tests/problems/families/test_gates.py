from operator import and_, or_, xor

GATES = {
    "AND": and_,
    "OR": or_,
    "XOR": xor,
    "NAND": lambda a, b: ~a | ~b,
    "NOR": lambda a, b: ~a & ~b,
    "XNOR": lambda a, b: ~a ^ b,
}


def model(prompt):
    first, a, b, second, c = prompt.find(r"the bitwise (\w+) of (\w+) and (\w+)(?:, then (\w+)ed with (\w+))?\.")

    def outputs(inputs):
        value = GATES[first](inputs[a], inputs[b])
        return [GATES[second](value, inputs[c]) if second else value]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("gates", model)
