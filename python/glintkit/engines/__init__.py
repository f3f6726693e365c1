"""Takes a paint into an engine. docs/engines.md describes what is written."""

from glintkit.engines.exporting import export

__all__ = ["export"]
