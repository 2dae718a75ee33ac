"""Talking to the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from smilereel.errors import problems_of


def complain(problem: BaseException | str) -> None:
    for line in [problem] if isinstance(problem, str) else problems_of(problem):
        print(f"error: {line}", file=sys.stderr)


@contextmanager
def progress_bar(total: Callable[[], float]) -> Iterator[Callable[[str, float], None]]:
    """One bar and ETA for a whole job. Yields a function of a label and the work done so far."""
    if not sys.stderr.isatty():
        yield lambda label, done: None
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TextColumn("ETA"),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        speed_estimate_period=120,
    ) as bar:
        task = bar.add_task("", total=total())
        yield lambda label, done: bar.update(task, description=label, completed=done, total=total())
