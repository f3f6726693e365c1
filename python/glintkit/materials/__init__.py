"""Lobes and whole materials, their parameters and their files."""
