"""Fills the package's Jinja templates. In HTML, users' text is escaped and so stays text."""

from pathlib import Path


def figure(value: float | list[float] | None) -> str:
    """Rounds to four digits, and writes 12340 where "%.4g" would write 1.234e+04."""
    if value is None:
        return "\N{EN DASH}"
    rounded = (float(f"{each:.4g}") for each in (value if isinstance(value, list) else [value]))
    return ", ".join(f"{each:g}" for each in rounded)


def fill_template(template: Path, /, **values: object) -> str:
    """A template may include those beside it. It has the filter `figure`."""
    import jinja2

    is_html = template.suffix == ".html"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=is_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=not is_html,
    )
    environment.filters["figure"] = figure
    return environment.get_template(template.name).render(values)
