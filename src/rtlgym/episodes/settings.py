"""Which kind of episode is played. Settings hold these, so this module imports nothing heavy."""

from dataclasses import dataclass

_AGENT_TURNS = 20


@dataclass(frozen=True)
class EpisodeSettings:
    max_turns: int = 1
    """Replies that the policy may give. Outside an agent episode, each after the first repairs the one before."""
    agent: bool = False

    @classmethod
    def of(cls, max_turns: int | None, agent: bool) -> "EpisodeSettings":
        return cls(max_turns or (_AGENT_TURNS if agent else 1), agent)
