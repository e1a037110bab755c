import re


def model(prompt):
    taps = [int(tap) for tap in re.findall(r"\d+", prompt.find(r"bits ([\d, ]+ and \d+)")[0])]
    if prompt.says(
        "shifts left .* bit 0 takes the XOR", unless="shifts right .* inverted if the bit shifted out was 1"
    ):
        return prompt.register(lambda q, inputs: q * 2 + sum(q >> tap & 1 for tap in taps) % 2)
    return prompt.register(lambda q, inputs: q // 2 ^ sum(q % 2 << tap for tap in taps))


def test_references_do_what_their_prompts_say(check_family):
    check_family("lfsr", model)
