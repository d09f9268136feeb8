"""What planning needs to know of a dataset, remembered so that it is read only once."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import rtc_bench.data
from rtc_bench.data.cache import cache_folder
from rtc_bench.data.checks import find_warnings
from rtc_bench.data.dataset import Dataset, ExcludedError, Shape, Source
from rtc_bench.errors import InputError
from rtc_bench.files import atomic_write


@dataclass(frozen=True)
class InspectedData:
    """A dataset's fingerprint and shape when it was planned. A worker must load the same."""

    source: Source
    max_rows: int | None
    fingerprint: str
    shape: Shape
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: Source, max_rows: int | None) -> "InspectedData":
        dataset = source.load(max_rows)
        said = dataset.notes, find_warnings(dataset)
        return cls(source, max_rows, dataset.fingerprint(), dataset.shape, *said)

    def load(self) -> Dataset:
        dataset = self.source.load(self.max_rows)
        if dataset.fingerprint() != self.fingerprint:
            raise InputError(f"{self.source.name} has changed since the experiment was planned.")
        return dataset


def inspect_usable(
    sources: Iterable[Source],
    max_rows: int | None,
    say: Callable[[str], None],
    *,
    remember: bool = True,
) -> Iterator[InspectedData]:
    """Inspect each dataset, saying why one is left out and what reading changed in the others."""
    for source in sources:
        try:
            data = inspect(source, max_rows, remember=remember)
        except ExcludedError as error:
            say(str(error))
            continue
        for note in data.notes:
            say(f"{source.name}: {note}")
        yield data


def inspect(source: Source, max_rows: int | None, *, remember: bool) -> InspectedData:
    if not (files := source.files()):
        return InspectedData.of(source, max_rows)
    state = repr((source, max_rows, _stamps(files), _readers()))
    path = cache_folder() / "inspections" / f"{hashlib.sha256(state.encode()).hexdigest()[:24]}"
    with suppress(OSError, ValueError, TypeError):
        facts, checksum = json.loads(path.read_bytes())
        if checksum == _checksum(facts):
            fingerprint, shape, *said = facts
            return InspectedData(source, max_rows, fingerprint, Shape(*shape), *map(tuple, said))
    data = InspectedData.of(source, max_rows)
    if remember:
        facts = [data.fingerprint, astuple(data.shape), data.notes, data.warnings]
        with suppress(OSError), atomic_write(path) as file:  # The cache may be read-only.
            file.write(json.dumps([facts, _checksum(facts)]).encode())
    return data


def _checksum(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _stamps(files: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """Each file's size and times. A copy can keep all of them but the change time."""
    found = {str(path): path.stat() for path in sorted(files) if path.exists()}
    return [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in found.items()]


@cache
def _readers() -> str:
    """A stamp of the code that reads data, since other code may read the same files differently."""
    code = Path(rtc_bench.data.__file__).parent.rglob("*.py")
    return repr((_stamps(code), np.__version__, pd.__version__))
