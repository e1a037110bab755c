import re


def model(prompt):
    fields = re.findall(r"bits (\d+) down to (\d+) of (\w+)", prompt.text)
    if len(fields) > 1:
        prompt.find("upper part and .* lower part|From its most significant bit, .* followed by")
    sources = [(name, bit) for high, low, name in fields for bit in range(int(high), int(low) - 1, -1)]
    assert len(sources) == prompt.width
    return lambda inputs: [int("".join(str(inputs[name] >> bit & 1) for name, bit in sources), 2)]


def test_references_do_what_their_prompts_say(check_family):
    check_family("bit_fields", model)
