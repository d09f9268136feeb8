"""Fetching a dataset from OpenML, in a process that can be ended, since its client may hang."""

from concurrent.futures import BrokenExecutor

from rtc_bench.data import downloading
from rtc_bench.data.fetching import FetchError, Say, ServerError
from rtc_bench.data.sources.openml.client import make_copy
from rtc_bench.data.sources.openml.copy import copy_path, read_description
from rtc_bench.worker_process import Worker

DEADLINE_SECONDS = 3600.0

# One process serves dataset after dataset, because the client takes seconds to import.
_worker = Worker(idle_seconds=30)


def download_copy(openml_id: int, server: str, say: Say) -> None:
    """Make our copy of the dataset, unless there is one by now."""
    # Whichever server it comes from, since that decides the copy's name.
    by_id = copy_path(openml_id, server).with_stem(str(openml_id))
    with downloading.locked(by_id, say), downloading.scratch_folder(by_id) as scratch:
        if read_description(path := copy_path(openml_id, server)):
            return
        places = path.absolute(), scratch.absolute()
        try:
            _worker.call(
                DEADLINE_SECONDS, make_copy, openml_id, server, *places, downloading.PATIENCE
            )
        except TimeoutError:
            raise ServerError(f"not done by the deadline of {DEADLINE_SECONDS:g} s.") from None
        except BrokenExecutor as error:
            raise FetchError("the process that fetched it died; is memory short?") from error
