import re


def model(prompt):
    *_, (d, count) = prompt.inputs.items()
    if prompt.says("XORed with", unless="are inverted"):
        low_terms = int(re.search(r"XORed with \d+'h(\w+)", prompt.text)[1], 16)
    else:
        low_terms = sum(2**term for term in prompt.numbers(r"bits ([\d, ]+) of the result"))
    order = -1 if count > 1 and prompt.says("least significant first", unless="most significant first") else 1

    def step(q, inputs):
        """The remainder of one long division, where the reference works a bit at a time."""
        dividend = q << count ^ int(f"{inputs[d]:0{count}b}"[::order], 2) << prompt.width
        while (excess := dividend.bit_length() - 1 - prompt.width) >= 0:
            dividend ^= (2**prompt.width + low_terms) << excess
        return dividend

    return prompt.register(step)


def test_references_do_what_their_prompts_say(check_family):
    check_family("crc", model)
