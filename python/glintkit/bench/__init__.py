"""The benchmark behind `glintkit bench`."""
