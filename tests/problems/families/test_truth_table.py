import re
from itertools import permutations

from rtlgym.problems.generate import generate


def ones_of(text):
    if "truth table" in text:
        return {int(row.replace(" ", ""), 2) for row in re.findall(r"^([01 ]+)\| 1$", text, re.MULTILINE)}
    value, listed = re.search(r"is (\d) for the m..terms ([\d, ]+) and", text).groups()
    rows = set(map(int, listed.split(",")))
    return rows if value == "1" else set(range(16)) - rows


def model(prompt):
    [order] = filter(None, prompt.find(r"table:\n([\w ]+) \||Read ([\w, ]+) as one number"))
    names, ones = re.findall(r"\w+", order), ones_of(prompt.text)
    if "Read" in prompt.text:
        prompt.find(f"with {names[0]} as its most significant bit")
    return lambda inputs: [int("".join(str(inputs[name]) for name in names), 2) in ones]


def test_no_test_function_is_a_train_function_with_its_inputs_reordered():
    def functions(split):
        rows = ([f"{row:04b}" for row in ones_of(p.prompt)] for p in generate(200, 0, split, ["truth_table"]))
        orders = list(permutations(range(4)))
        return {frozenset(tuple(row[i] for i in order) for row in ones) for ones in rows for order in orders}

    assert not functions("train") & functions("test")


def test_references_do_what_their_prompts_say(check_family):
    check_family("truth_table", model)
