"""Reads and writes image files, and turns their pixels into linear light."""
