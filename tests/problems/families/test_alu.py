import re
from operator import add, and_, invert, lt, neg, or_, sub, xor

PHRASES = {
    "_ plus _": add,
    "_ minus _": sub,
    "the bitwise AND of _ and _": and_,
    "the bitwise OR of _ and _": or_,
    "the bitwise XOR of _ and _": xor,
    "the bitwise NOR of _ and _": lambda a, b: ~a & ~b,
    "the bitwise inverse of _": invert,
    "the two's complement of _": neg,
    "_ shifted left by one, filled with a zero": lambda a: a * 2,
    "_ shifted right by one, filled with a zero": lambda a: a // 2,
    "1 if _ is less than _, else 0": lt,
    "the larger of _ and _": max,
}


def model(prompt):
    [op] = prompt.find(rf"(\w+) selects what {prompt.out} is")
    table = {}
    for code, words in re.findall(r"^(\d+): (.*)$", prompt.text, re.MULTILINE):
        for phrase, operation in PHRASES.items():
            if match := re.fullmatch(phrase.replace("_", r"(\w+)"), words):
                table[int(code)] = operation, match.groups()
    if len(table) < 2 ** prompt.inputs[op]:
        prompt.find(f"For any other {op}, {prompt.out} is 0")
    flag = f"is 1 exactly when {prompt.out} is 0" in prompt.text

    def outputs(inputs):
        operation, names = table.get(inputs[op], (lambda: 0, ()))
        value = operation(*(inputs[name] for name in names)) % 2**prompt.width
        return [value, value == 0] if flag else [value]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("alu", model)
