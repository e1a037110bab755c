import inspect
import re
from pkgutil import resolve_name

import pytest

from rtlgym.training.backends.trl.private_names import PRIVATE_ATTRIBUTES, PRIVATE_NAMES

CURE = "Adapt its users, or bound the library's version in pyproject.toml."


def find(name):
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        pytest.fail(f"{name} has moved or gone. {CURE}")


@pytest.mark.parametrize("name", PRIVATE_NAMES)
def test_a_private_name_is_where_it_was_and_takes_what_it_took(name):
    found, expected = find(name), list(PRIVATE_NAMES[name])
    taken = (
        [parameter for parameter in inspect.signature(found).parameters if parameter in expected] if expected else []
    )
    assert taken == expected, f"{name} takes other parameters. {CURE}"


@pytest.mark.parametrize("name", PRIVATE_ATTRIBUTES)
def test_a_constructor_still_sets_the_attributes_that_we_use(name):
    assigned = re.findall(r"self\.(\w+) = ", inspect.getsource(find(name)))
    missing = set(PRIVATE_ATTRIBUTES[name]) - set(assigned)
    assert not missing, f"{name} no longer sets {missing}. {CURE}"
