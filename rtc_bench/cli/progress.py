"""Progress and time left: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from rtc_bench.cli.console import duration, say

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def track(costs: Sequence[float]) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each finished run's cost, by which runs are weighed."""
    console = Console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    total, started = sum(costs), time.monotonic()
    n_done, cost_done, last_line = 0, 0.0, started

    def advance(cost: float) -> None:
        nonlocal n_done, cost_done, last_line
        n_done, cost_done, now = n_done + 1, cost_done + cost, time.monotonic()
        text = f"{n_done:,} of {len(costs):,} runs"
        if n_done < len(costs):
            text += f", about {duration((now - started) * (total / cost_done - 1))} left"
        bar.update(task, completed=cost_done, description=text)
        if bar.disable and now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            say(text)

    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(f"0 of {len(costs):,} runs", total=total)
        yield advance
