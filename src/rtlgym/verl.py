"""rtlgym's reward in the shape that verl calls, for the data that `rtlgym export-problems --format verl` writes."""

from rtlgym.integrations.verl_reward import compute_score

__all__ = ["compute_score"]
