"""Shows progress: a bar in a terminal, a rewritten line in a notebook, and lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str, float], object]
_QUIET_SECONDS = 10  # in a log, between lines that are less than a tenth of the work apart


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
    if not console.is_terminal:
        yield _in_lines()
        return
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)


def _in_lines() -> Report:
    """Writes to standard error, so that standard output holds the result alone."""
    shown_tenth, shown_at = -1, 0.0

    def show(stage: str, done: float) -> None:
        nonlocal shown_tenth, shown_at
        tenth, now = int(10 * done), time.monotonic()
        if tenth > shown_tenth or now - shown_at > _QUIET_SECONDS:
            shown_tenth, shown_at = tenth, now
            print(f"{done:4.0%} {stage}", file=sys.stderr, flush=True)

    return show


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
