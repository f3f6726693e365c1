"""A progress bar on standard error. It shows only in a terminal or a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str, float], object]


@contextmanager
def reporter(progress: bool | Report) -> Iterator[Report]:
    """Yields a function of the stage and the share done: the caller's, a bar's or a mute one."""
    if callable(progress):
        yield progress
        return
    if not progress:
        yield lambda stage, done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if console.is_jupyter:
        yield from _in_notebook()
        return
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)


def _in_notebook() -> Iterator[Report]:
    """Rich's bar needs ipywidgets there, which a rewritten line does not."""
    shown = ""

    def show(stage: str, done: float) -> None:
        nonlocal shown
        if (line := f"{done:4.0%} {stage}") != shown:
            shown = line
            print(f"\r{line:50}", end="", flush=True)

    yield show
    print()
