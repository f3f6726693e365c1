"""Takes materials and tables into engines and renderers. docs/engines.md describes the files."""
