import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import BaseCommand, CommandError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from samepage_core.errors import Refused

# Past this, threads mostly wait for each other in Python.
THREADS = min(os.cpu_count() or 1, 8)


class SearchCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def execute(self, *args: object, **options: object) -> str | None:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None

    @contextmanager
    def embedding(self) -> Iterator[Callable[[int, int], None]]:
        """Yields a function that reports how many texts are done, and of how many."""
        console = Console(stderr=True)
        with Progress(
            *Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True
        ) as bar:
            task = bar.add_task("Embedding", total=None)
            tenths = {0}

            def progress(done: int, total: int) -> None:
                bar.update(task, completed=done, total=total)
                # A log gets a line for each tenth in place of the bar.
                if not console.is_terminal and (tenth := 10 * done // total) not in tenths:
                    tenths.add(tenth)
                    console.print(f"Embedded {done:,} of {total:,} texts")

            yield progress
