from operator import add, mul, sub

OPERATORS = {"plus": add, "minus": sub, "times": mul}


def model(prompt):
    [phrase] = prompt.find(rf"{prompt.out} [ia]s ([^.]+)\. (?:The result wraps|Keep only the low bits)")
    words = phrase.split()
    assert "times" not in words[2:], "reading from the left would differ from the usual precedence"

    def outputs(inputs):
        value, *operands = (int(word) if word.isdigit() else inputs[word] for word in words[::2])
        for word, operand in zip(words[1::2], operands, strict=True):
            value = OPERATORS[word](value, operand)
        return [value]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("arithmetic", model)
