"""Keeping freed memory for the next step, since a CPU otherwise spends a tenth of a step on asking for it again."""

import ctypes

# glibc's names for the options of `mallopt`, and the largest values that it takes.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST = {_M_TRIM_THRESHOLD: 2**31 - 1, _M_MMAP_THRESHOLD: 32 << 20}


def keep_freed_memory() -> None:
    for option, value in _LARGEST.items():
        ctypes.CDLL(None).mallopt(option, value)
