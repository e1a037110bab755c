"""rtlgym's problems and grader as pieces for your own tinker-cookbook script. This needs the `tinker` extra."""

from rtlgym.integrations.tinker_dataset import VerilogDataset, VerilogDatasetBuilder
from rtlgym.integrations.tinker_env import VerilogEnv, VerilogGroupBuilder

__all__ = ["VerilogDataset", "VerilogDatasetBuilder", "VerilogEnv", "VerilogGroupBuilder"]
