"""rtlgym's problems and grader inside other programs."""
