"""Downloading several datasets, where one failure does not stop the others."""

from collections.abc import Callable, Iterable

from rtc_bench.data.dataset import Source

Say = Callable[[str], None]


class FetchError(Exception):
    """One dataset could not be downloaded. The message is one line, without the dataset's name."""


class OfflineError(FetchError):
    """The server cannot be reached at all, so no other download is worth trying."""


def fetch_all(sources: Iterable[Source], say: Say) -> list[Source]:
    """Download what is not local yet, and return the sources that could not be had."""
    wanted = [source for source in sources if not source.is_local()]
    failed: list[Source] = []
    for index, source in enumerate(wanted):
        say(f"Fetching {source.name} ({index + 1} of {len(wanted)})")
        try:
            source.fetch(say)
        except OfflineError as error:
            say(f"Error: {error} Datasets not fetched: {len(wanted) - index}.")
            return failed + wanted[index:]
        except FetchError as error:
            say(f"Error: {source.name}: {error}")
            failed.append(source)
    return failed
