"""Downloading one file with pooch, and what all downloads share: locks, limits and messages."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pooch
import requests
import urllib3
from filelock import FileLock, Timeout

from rtc_bench.data.fetching import FetchError, OfflineError, Say, ServerError
from rtc_bench.files import copy_file


class Patience(NamedTuple):
    n_tries: int
    # A try has stalled once it has been silent for so long, or a chunk has taken so long.
    stall_seconds: float


PATIENCE = Patience(n_tries=4, stall_seconds=30.0)
CHUNK_BYTES = 30_000
PROGRESS_SECONDS = 10.0


def locked(path: Path, say: Say) -> AbstractContextManager[object]:
    """Wait until no other command is making `path`, and keep the others waiting."""
    lock = FileLock(path.with_suffix(".lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        say("  Waiting for another command that is fetching it.")
        return lock.acquire()


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """An empty folder beside `path`. Its name is fixed, so what a killed command left goes too."""
    folder = path.with_suffix(".fetching")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def download(url: str, path: Path, checksum: str, say: Say) -> None:
    """Make the file `path`, or raise `FetchError`. The caller holds a lock that covers it.

    `checksum` is as pooch takes it: `md5:DIGEST` or `sha256:DIGEST`.
    """

    def try_once(url: str, file: str, store: pooch.Pooch) -> None:
        pooch.HTTPDownloader(
            _Progress(Path(file), say),
            CHUNK_BYTES,
            timeout=PATIENCE.stall_seconds,
            hooks={"response": _keep_packed} if url.endswith("gz") else None,
            headers={"Accept-Encoding": "identity"} if url.endswith("gz") else None,
        )(url, file, store)

    pooch.get_logger().setLevel("WARNING")
    with scratch_folder(path) as scratch:
        store = pooch.Pooch(scratch, "", {"file": checksum}, {"file": url}, PATIENCE.n_tries - 1)
        try:
            fetched = store.fetch("file", downloader=try_once)
        except requests.RequestException as error:
            raise network_failure(error, url) from error
        except ValueError as error:
            found = re.search(r"but got (\w+)", str(error))
            reason = f"its {checksum.partition(':')[0]} is {found[1]}" if found else error
            raise ServerError(f"the file fails its checksum: {reason}.") from error
        copy_file(Path(fetched), path)  # Only its owner may read pooch's file.


def network_failure(error: requests.RequestException, url: str) -> FetchError:
    """The error in one line, and of the kind that says whether to go on with that server."""
    if isinstance(error, requests.HTTPError):
        status, reason = error.response.status_code, error.response.reason
        kind = ServerError if status >= 500 or status in (408, 429) else FetchError
        return kind(f"the server answered {status} {reason}.")
    reason = f"the connection failed ({_root_cause(error)})."
    if error.args and isinstance(error.args[0], urllib3.exceptions.MaxRetryError):
        return OfflineError(f"The data cannot be reached at {url}: {reason}")
    return ServerError(reason)


def _root_cause(error: BaseException) -> BaseException:
    inner = error.__cause__ or error.__context__
    # The openml package makes its request while it handles the absence of its cached file.
    return error if inner is None or isinstance(inner, FileNotFoundError) else _root_cause(inner)


def _keep_packed(response: requests.Response, **_: Any) -> None:
    """Some servers give a .gz file's own packing as the transfer's, which must then stay on."""
    response.raw.headers.discard("Content-Encoding")


class _Progress:
    """A progress bar, to pooch. It reports now and then, and ends a try that only trickles."""

    def __init__(self, file: Path, say: Say) -> None:
        self._file, self._say = file, say
        self._moved = self._reported = time.monotonic()

    def update(self, _: int) -> None:
        now = time.monotonic()
        if now > self._moved + PATIENCE.stall_seconds:
            raise requests.Timeout(f"under {CHUNK_BYTES:,} bytes in {PATIENCE.stall_seconds:g} s")
        if now > self._reported + PROGRESS_SECONDS:
            self._say(f"  {self._file.stat().st_size / 1e6:,.1f} MB so far")
            self._reported = now
        self._moved = now

    def reset(self) -> None: ...

    def close(self) -> None: ...
