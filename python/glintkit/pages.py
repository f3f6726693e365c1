"""Fills the package's HTML templates. Users' text stays text."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_ENVIRONMENT.filters["figure"] = lambda x: "\N{EN DASH}" if x is None else f"{x:.4g}"


def filled(template: str, /, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
