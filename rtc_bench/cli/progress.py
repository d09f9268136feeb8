"""Progress and time left: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from rtc_bench.cli.console import duration, say

_SECONDS_BETWEEN_LINES = 15


class _Forecast:
    """Reads as "3 of 48 runs, about 2 min left", afresh each time the bar is drawn."""

    def __init__(self, costs: Sequence[float], expected_seconds: float | None) -> None:
        self.n_done, self.cost_done = 0, 0.0
        self._n_runs, self._total = len(costs), sum(costs)
        self._started = time.monotonic()
        self._expected_seconds = expected_seconds

    def advance(self, cost: float) -> None:
        self.n_done, self.cost_done = self.n_done + 1, self.cost_done + cost
        self._expected_seconds = (time.monotonic() - self._started) * self._total / self.cost_done

    def __str__(self) -> str:
        text = f"{self.n_done:,} of {self._n_runs:,} runs"
        left = (self._expected_seconds or 0) - (time.monotonic() - self._started)
        return f"{text}, about {duration(left)} left" if left >= 1 else text


@contextmanager
def track(
    costs: Sequence[float], expected_seconds: float | None = None
) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each finished run's cost, by which runs are weighed.

    The time left starts from `expected_seconds`, and then follows the pace of the finished runs.
    """
    console, forecast = Console(stderr=True), _Forecast(costs, expected_seconds)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.fields[forecast]}")
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, last_line = bar.add_task("", total=sum(costs), forecast=forecast), time.monotonic()

    def advance(cost: float) -> None:
        nonlocal last_line
        forecast.advance(cost)
        bar.update(task, completed=forecast.cost_done)
        if bar.disable and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(str(forecast))

    with bar:
        yield advance
