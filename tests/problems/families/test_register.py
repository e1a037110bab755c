def model(prompt):
    inverse, d = prompt.find(rf"{prompt.out} (?:loads|captures|takes) (the bitwise inverse of )?(\w+)[.;]")
    return prompt.register(lambda q, inputs: ~inputs[d] if inverse else inputs[d])


def test_references_do_what_their_prompts_say(check_family):
    check_family("register", model)
