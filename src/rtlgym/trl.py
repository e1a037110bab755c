"""Pieces for your own TRL trainer, beside `rtlgym.reward_func`. This needs the `train` extra."""

from rtlgym.integrations.trl_callback import RunFolderCallback

__all__ = ["RunFolderCallback"]
