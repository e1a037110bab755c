"""Code that runs inside the sandbox, under the harnesses' own Python, as the package `rtlgym_inside`.

It imports nothing from rtlgym. It seeds the harness, applies the shims and records what happened. It trusts the
harness's Python, which shares its process, and not the design, which can write no file.
"""
