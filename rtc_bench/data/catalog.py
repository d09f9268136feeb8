"""The tables that are known by name, as datasets.yaml describes them."""

from functools import cache
from pathlib import Path

import pandas as pd
import yaml
from pydantic import BaseModel, ConfigDict

from rtc_bench.data.dataset import ColumnChoices, LocalSource
from rtc_bench.data.table import Table, code_table
from rtc_bench.errors import unknown

CATALOG_FILE = Path(__file__).with_name("datasets.yaml")
BUNDLED_FOLDER = Path(__file__).with_name("bundled")


class Entry(BaseModel, LocalSource):
    """A catalog entry, which is also the table's `Source`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    file: str
    target: str
    rows: int
    features: int
    classes: int
    collections: tuple[str, ...]
    credit: str
    licence: str

    def load(self, max_rows: int | None) -> Table:
        frame = pd.read_parquet(BUNDLED_FOLDER / self.file)
        return code_table(self.name, frame, self.target, max_rows)


@cache
def entries() -> tuple[Entry, ...]:
    return tuple(Entry(**fields) for fields in yaml.safe_load(CATALOG_FILE.read_text("utf-8")))


def collection(name: str) -> list[Entry]:
    return [entry for entry in entries() if name in entry.collections]


def find(name: str, columns: ColumnChoices | None = None) -> Entry:
    by_name = {entry.name: entry for entry in entries()}
    if name not in by_name:
        raise unknown("dataset", name, by_name)
    return by_name[name]
