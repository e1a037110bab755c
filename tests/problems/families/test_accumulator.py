from operator import add, sub, xor

PHRASES = {
    r"increases by (\w+), wrapping|(\w+) is added to \w+, wrapping": add,
    r"decreases by (\w+), wrapping|(\w+) is subtracted from \w+, wrapping": sub,
    r"is XORed with (\w+)|XOR of itself and (\w+)": xor,
}


def model(prompt):
    [(group, d)] = [(group, name) for group, name in enumerate(prompt.find("|".join(PHRASES))) if name]
    operator = list(PHRASES.values())[group // 2]
    return prompt.register(lambda q, inputs: operator(q, inputs[d]))


def test_references_do_what_their_prompts_say(check_family):
    check_family("accumulator", model)
