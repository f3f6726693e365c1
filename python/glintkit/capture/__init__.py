"""Photographs of a sample: their description, and their preparation for the fit."""
