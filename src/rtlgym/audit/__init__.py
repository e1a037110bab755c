"""The audit: can a problem's verdict be trusted as a reward?"""

SEEDS = 3
"""How many seeds a testbench or harness is tried under, by `rtlgym audit` and before training alike."""
