"""The glint look-up table (LUT): baking it, its files and its plots."""
