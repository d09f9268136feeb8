"""The `openml` package at work. This runs in a process of its own, whose settings it changes."""

import logging
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd
import requests
import urllib3

from rtc_bench.data.downloading import Patience, network_failure
from rtc_bench.data.fetching import FetchError, ServerError
from rtc_bench.data.sources.openml.copy import Description, write_copy
from rtc_bench.data.sources.table_formats import read_frame
from rtc_bench.errors import is_disk_full

_DATABASE_BUSY, _UNKNOWN = 107, 111


def make_copy(openml_id: int, server: str, path: Path, scratch: Path, patience: Patience) -> None:
    """Write our copy to `path`, or raise `FetchError`. The package's cache goes in `scratch`."""
    openml = _client(server, scratch, patience)
    try:
        dataset = openml.datasets.get_dataset(openml_id, download_data=False)
        # The package keeps these two facts to itself.
        reply = next(scratch.rglob("description.xml")).read_text("utf-8")
        has_parquet, status = "<oml:parquet_url>" in reply, re.search(r"<oml:status>(\w+)", reply)
        frame = _read_data(openml, openml_id, has_parquet)
    except Exception as error:
        if isinstance(error, FetchError) or is_disk_full(error):
            raise
        raise _failure(openml.exceptions, error, openml_id, server) from None
    columns = list(frame.columns)
    targets = _column_names([dataset.default_target_attribute], columns)
    ignored = _column_names([dataset.row_id_attribute, *(dataset.ignore_attribute or ())], columns)
    state = status[1] if status else "active"
    write_copy(path, frame, Description(dataset.name, columns, targets, ignored, state, server))


def _client(server: str, scratch: Path, patience: Patience) -> Any:
    """The package, untouched by the user's own settings, cache and API key."""
    logging.disable()
    os.environ["OPENML_CACHE_DIR"] = os.environ["XDG_CONFIG_HOME"] = str(scratch)
    import openml

    openml.config.server, openml.config.apikey = server, ""
    openml.config.set_root_cache_directory(scratch)
    openml.config.set_retry_policy("human", patience.n_tries)
    # It sets no timeout, and fails the checksum of a UTF-8 file that is served without a charset.
    for timeout in ("connect_timeout", "read_timeout"):
        setattr(urllib3.Timeout, timeout, patience.stall_seconds)
    requests.Response.text = property(lambda r: r.content.decode(errors="replace"))  # type: ignore[assignment, method-assign]
    return openml


def _read_data(openml: Any, openml_id: int, has_parquet: bool) -> pd.DataFrame:
    """Not by `get_data`, which fails on sparse ARFF and types the two formats differently."""
    os.environ["OPENML_SKIP_PARQUET"] = str(not has_parquet)
    try:
        dataset = openml.datasets.get_dataset(openml_id, download_data=True)
        kind = "Parquet" if dataset.parquet_file else "ARFF"
        return _convert(Path(dataset.parquet_file or dataset.data_file), kind)
    except Exception:
        if not has_parquet:
            raise
    # The package takes the ARFF file by itself only if the Parquet file is absent.
    return _read_data(openml, openml_id, has_parquet=False)


def _convert(file: Path, kind: str) -> pd.DataFrame:
    try:
        return read_frame(file, kind)
    except ValueError as error:
        raise FetchError(f"the download cannot be converted: {error}.") from error


def _failure(kinds: Any, error: Exception, openml_id: int, server: str) -> FetchError:
    if isinstance(error, requests.RequestException):
        return network_failure(error, server)
    if isinstance(error, kinds.OpenMLPrivateDatasetError):
        return FetchError(f"OpenML keeps dataset {openml_id} private.")
    if isinstance(error, kinds.OpenMLHashException):
        return ServerError("the file fails its checksum.")
    if isinstance(error, kinds.OpenMLServerException):
        if error.code == _UNKNOWN:
            return FetchError(f"OpenML has no dataset with the id {openml_id}.")
        kind = ServerError if error.code == _DATABASE_BUSY else FetchError
        message = " ".join(error.message.removesuffix(" - None").split())
        return kind(f"OpenML gave error {error.code} ({message[:200]}).")
    if status := re.search(r"Status code: (\d+)", str(error)):
        return ServerError(f"the server answered {status[1]}.")
    if isinstance(error, KeyError | kinds.OpenMLServerError):  # As for an HTML page.
        return ServerError("the server's reply is not OpenML's.")
    return FetchError(f"the openml package failed with {error!r}.")


def _column_names(fields: list[str | None], columns: list[str]) -> list[str]:
    """A field is one column's name, or several joined by commas and perhaps quoted."""
    lists = ([field] if field in columns else field.split(",") for field in fields if field)
    return [name.strip("\"' ") for names in lists for name in names]
