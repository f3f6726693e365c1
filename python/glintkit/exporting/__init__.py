"""Writes paints and tables for engines. docs/engines.md describes the paints' files."""
