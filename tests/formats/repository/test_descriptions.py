"""Where a module's specification comes from."""

import pytest

INV = "module inv(input a, output y); assign y = ~a; endmodule\n"
SAYS = "y is the opposite\nof a, reliably."
LICENCE = """Copyright (c) 2020 Some Team
Licensed under the Example License, Version 1 (the "License"); you may not use
this file except as it allows. You may find it at
https://example.org/terms.

Redistributions must keep the above
notice, and this list of conditions.
SPDX-License-Identifier: MIT"""


def commented(text):
    return "".join(f"// {line}\n" for line in text.split("\n"))


@pytest.mark.parametrize(
    "header",
    [
        commented(f"{SAYS}\n\n{LICENCE}"),
        commented(f"{LICENCE}\n{SAYS}"),
        commented(f"Author: Some One\n{SAYS}\n{LICENCE}"),
        f"/*\n{LICENCE}\n\n{SAYS}\n*/\n",
    ],
)
def test_a_description_survives_the_licence_that_shares_its_comment(read, header):
    assert read({"inv.v": header + INV})["inv"].prompt.startswith(f"{SAYS}\n\nUse this interface")


@pytest.mark.parametrize(
    "header", ["", LICENCE, "Deprecated", "Deprecated: use not_gate instead.", "inv.v\nAuthor: Some One\nModule: inv"]
)
def test_these_are_no_description(read, header):
    problem = read({"inv.v": commented(header) + INV})["inv"]
    assert not problem.specified
    assert problem.prompt.startswith("Write the Verilog module inv.")


@pytest.mark.parametrize(
    "readme",
    [
        f"# Parts\n## `inv` module\nIt inverts a.\n```verilog\n{INV}```\n## `inverse`\nOther words.",
        "| Name | Does |\n|--|--|\n| [`inv`](rtl/inv.v) | It inverts a. |\n| `buffer` | Other words. |",
        "- [INV](rtl/inv.v): It inverts a.\n- [BUF](rtl/buf.v): Other words.",
    ],
)
def test_a_readme_gives_its_part_and_never_the_code(read, readme):
    prompt = read({"README.md": readme, "rtl/inv.v": f"// An inverter.\n{INV}"})["inv"].prompt
    assert prompt.startswith("An inverter.\n\n")
    assert ("It inverts a." in prompt, "Other" in prompt, "assign" in prompt) == (True, False, False)
