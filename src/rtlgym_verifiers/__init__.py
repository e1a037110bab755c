"""The taskset `rtlgym-verifiers`. verifiers finds a taskset only as a top-level package."""

from rtlgym.integrations.verifiers_taskset import ChatHarness, VerilogEnv, VerilogTaskset

__all__ = ["ChatHarness", "VerilogEnv", "VerilogTaskset"]
