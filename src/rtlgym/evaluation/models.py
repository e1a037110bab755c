"""From a model's name to its policy. Each kind imports its own libraries, which take seconds or may be absent."""

from rtlgym.evaluation.settings import EvalSettings
from rtlgym.policies.local import open_model
from rtlgym.policies.policy import Policy
from rtlgym.policies.tinker import open_tinker
from rtlgym.policies.tinker.weights import is_on_tinker


def open_policy(name: str, settings: EvalSettings) -> Policy:
    if settings.base_url:
        from rtlgym.policies.server import Server

        limits = (settings.concurrency, settings.retries, settings.server_timeout)
        return Server(name, settings.base_url, *limits, settings.extra_body, settings.temperature is not None)
    if settings.backend == "tinker" or is_on_tinker(name):
        return open_tinker(name, settings.renderer_name, settings.server_timeout)
    return open_model(name, bf16=settings.load_in_bf16)
