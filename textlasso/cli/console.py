"""Standard error for a command: progress, the notice of compilation, notes and mistakes."""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from textlasso.report.escaping import plain
from textlasso.support import progress
from textlasso.support.errors import InputError

SECONDS_BETWEEN_LOG_LINES = 5
COMPILING = "Compiling for this machine. It takes some seconds, the first time only."


def say(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


@contextmanager
def working() -> Iterator[None]:
    """Show progress while the block runs, and end with status 2 on a mistake in the input."""
    try:
        with (
            _progress_shown(),
            event.install_listener("numba:compile", _CompileNotice()),
            warnings.catch_warnings(),
        ):
            warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
            yield
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        say("Error: out of memory. Raise --min-df or --min-docs, or lower --ngrams or --jobs.")
        sys.exit(2)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """numba sends this event only when its disk cache has missed."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            say(COMPILING)

    def on_end(self, _: Any) -> None: ...


@contextmanager
def _progress_shown() -> Iterator[None]:
    if not sys.stderr.isatty():
        with progress.listening(_log_lines()):
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def show(stage: str, done: int, total: int | None) -> None:
            if not bar.tasks or bar.tasks[0].fields["stage"] != (stage, total):
                for old in bar.task_ids:
                    bar.remove_task(old)
                bar.add_task(stage, total=total, stage=(stage, total))
            bar.update(bar.task_ids[0], completed=done, description=_line(stage, done, total))

        with progress.listening(show):
            yield


def _log_lines() -> progress.Listener:
    """For a log file: an occasional line instead of a moving bar."""
    last = time.monotonic()

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last > SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            say(_line(stage, done, total))

    return show


def _line(stage: str, done: int, total: int | None) -> str:
    if total is not None:
        return f"{stage}: {done:,} of {total:,}"
    return f"{stage}: {done:,}" if done else stage
