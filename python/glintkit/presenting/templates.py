"""Fills the package's Jinja templates. In HTML, users' text is escaped and so stays text."""

from pathlib import Path


def _figure(value: float | list[float] | None) -> str:
    if value is None:
        return "\N{EN DASH}"
    return ", ".join(f"{each:.4g}" for each in (value if isinstance(value, list) else [value]))


def fill_template(template: Path, /, **values: object) -> str:
    """A template may include those beside it. Its filter `figure` rounds numbers to four digits."""
    import jinja2

    is_html = template.suffix == ".html"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=is_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=not is_html,
    )
    environment.filters["figure"] = _figure
    return environment.get_template(template.name).render(values)
