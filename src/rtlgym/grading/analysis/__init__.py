"""What `GraderSettings` add to a verdict: proof, lint, quality and coverage."""
