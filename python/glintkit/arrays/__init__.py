"""Passes NumPy and GPU arrays to the core and back, whole or a block at a time."""
