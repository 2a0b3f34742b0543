"""Reports go to standard output; progress goes to standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from betting.pipeline.fits import Progress
    from betting.reports.text import Report

T = TypeVar("T")


def show(result: T, report: Callable[[T], Report], as_json: bool) -> None:
    """Print a result for a program or for a person."""
    if as_json:
        from betting.reports.as_json import dumps

        print(dumps(result))
        return
    from rich.console import Console, Group

    Console(highlight=False).print(Group(*report(result)), crop=False)


def show_live(reports: Iterable[Report]) -> None:
    """Print each report in place of the last on a terminal, or after it in a pipe."""
    from rich.console import Console, Group

    console = Console(highlight=False)
    with suppress(KeyboardInterrupt):
        for report in reports:
            console.clear()
            console.print(Group(*report), "", crop=False)


@contextmanager
def fit_progress() -> Iterator[Progress]:
    """Yield a callback that shows a progress bar, but only once a fit really starts."""
    with ExitStack() as stack:
        shown: list[Progress] = []

        def update(doing: str, done: float) -> None:
            if doing == "done":
                stack.close()
                shown.clear()
                return
            if not shown:
                shown.append(stack.enter_context(_bar()))
            shown[0](doing, done)

        yield update


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    print("Fitting the ratings. The draws are kept until the results change.", file=sys.stderr)
    console = Console(stderr=True)
    columns = (*progress.Progress.get_default_columns()[:3], progress.TimeElapsedColumn())
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda doing, done: bar.update(task, description=doing, completed=done)
