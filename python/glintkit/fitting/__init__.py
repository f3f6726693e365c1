"""Fits a capture, and holds, reports and compares the results."""
