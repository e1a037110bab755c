"""The grader's own Verilog and scripts, from the `.jinja` files that stand beside the code that uses them."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("rtlgym.grading", "."), undefined=StrictUndefined, keep_trailing_newline=True
)


def render(path: str, **values: object) -> str:
    """`path` starts at `grading/`, and leaves out `.jinja`."""
    return _TEMPLATES.get_template(f"{path}.jinja").render(values)
