import re

RULES = {
    "the AND|all of .* are 1": all,
    "the OR|any of .* is 1": any,
    "the XOR|an odd number of .* are 1": lambda bits: sum(bits) % 2,
    "the NAND|any of .* is 0": lambda bits: 0 in bits,
    "the NOR|all of .* are 0": lambda bits: 1 not in bits,
    "the XNOR|an even number of .* are 1": lambda bits: 1 - sum(bits) % 2,
}


def model(prompt):
    high, low, a = prompt.find(r"bits (\d+) down to (\d+) of (\w+)")
    [rule] = [rule for words, rule in RULES.items() if re.search(words, prompt.text)]
    return lambda inputs: [rule([inputs[a] >> bit & 1 for bit in range(low, high + 1)])]


def test_references_do_what_their_prompts_say(check_family):
    check_family("reduction", model)
