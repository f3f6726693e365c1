"""Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow."""

import ast
from importlib import import_module
from pathlib import Path

# The stub beside this file lists the public names, for type checkers and for __getattr__ alike.
_MODULE_OF = {
    each.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for each in statement.names
}
__all__ = sorted([*_MODULE_OF, "__version__"])


def __getattr__(name: str) -> object:
    """Imports a name on first use, so that `glintkit --help` does not wait for NumPy."""
    if name == "__version__":
        return import_module("glintkit._core").version
    if not (module := _MODULE_OF.get(name)):
        raise AttributeError(f"module 'glintkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(module), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
