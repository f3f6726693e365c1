"""Paths, JSON and TOML files, and writes that are atomic and spare a command's inputs."""
