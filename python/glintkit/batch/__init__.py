"""Fits many panels, on this machine or on a cluster."""
