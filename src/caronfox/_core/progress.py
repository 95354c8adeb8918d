"""The optional progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[str, float, float], None]
"""Takes a description, the work done and the total work."""

_SECONDS_BETWEEN_LINES = 10


def silent(description: str, done: float, total: float) -> None:
    """A `Report` that shows nothing."""


@contextmanager
def progress_bar(shown: bool) -> Iterator[Report]:
    """A bar with the time left. Without a terminal, a line every ten seconds takes its place."""
    if not shown:
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    class Dispensable(Console):
        def on_broken_pipe(self) -> None:
            """Rich would end the program, and the work with it."""
            self.quiet = True

    console = Dispensable(stderr=True)
    columns = (*Progress.get_default_columns(), TextColumn("left"))
    live = console.is_terminal or console.is_jupyter
    with Progress(*columns, console=console, transient=True, disable=not live) as bar:
        task = bar.add_task("starting", total=None)
        last_line = bar.get_time()

        def report(description: str, done: float, total: float) -> None:
            nonlocal last_line
            bar.update(task, description=description, completed=done, total=total)
            if not live and bar.get_time() - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = bar.get_time()
                left = bar.tasks[0].time_remaining
                tail = "" if left is None else f", about {left:.0f} s left"
                console.print(f"{description}: {done / total:.0%}{tail}", highlight=False)

        yield report
