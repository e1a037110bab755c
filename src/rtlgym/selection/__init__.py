"""Choosing among several answers with no reference and no test, by how they behave on the same made inputs."""
