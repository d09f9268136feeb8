"""What the tables of a catalog have in common, wherever they are stored."""

from dataclasses import dataclass, replace

import pandas as pd

from rtc_bench.data.catalog_file import Entry
from rtc_bench.data.dataset import Shape
from rtc_bench.data.paper_filters import MAX_CLASSES, code_filtered
from rtc_bench.data.table import Table, is_numerical
from rtc_bench.errors import InputError

_MAX_COLUMNS_SHOWN = 50


@dataclass(frozen=True)
class CatalogTable:
    entry: Entry
    # Whether the paper's filters may leave it out. A table of the user's choosing gets a note.
    may_exclude: bool

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def collections(self) -> tuple[str, ...]:
        return self.entry.collections

    @property
    def family(self) -> str | None:
        return self.entry.family

    def expected_shape(self) -> Shape | None:
        rows, features, classes = self.entry.rows, self.entry.features, self.entry.classes
        return Shape(rows, features, classes) if rows and features and classes else None

    def _differences(self, what: str, **found: int) -> list[str]:
        """How the counts `found` differ from those in the entry: one sentence, or none."""
        wrong = [
            f"{count:,} {key}, not {listed:,}"
            for key, count in found.items()
            if (listed := getattr(self.entry, key)) not in (None, count)
        ]
        return [f"{what} differs from the catalog: {'; '.join(wrong)}."] if wrong else []

    def _code(self, frame: pd.DataFrame, target: str, max_rows: int | None, *notes: str) -> Table:
        """Code the table by the paper's protocol, with `notes` before those that this adds."""
        # As numbers, these would take every row with them.
        if empty := [one for one in frame.columns.drop(target) if frame[one].isna().all()]:
            notes += (f"Dropped the columns with no values: {list_columns(empty)}.",)
            frame = frame.drop(columns=empty)
        if frame.shape[1] == 1:
            raise InputError(f"{self.name}: no column is left to predict {target!r} from.")
        n_values = frame[target].nunique()
        expected = self.may_exclude or n_values == self.entry.classes
        if not expected and is_numerical(frame[target]) and n_values > MAX_CLASSES:
            raise InputError(
                f"{self.name}: {target!r} holds {n_values:,} different numbers, which looks like "
                "regression. Name a column of classes with --target, or as a catalog's `target`."
            )
        table = code_filtered(self.name, frame, target, max_rows, may_exclude=self.may_exclude)
        return replace(table, notes=(*notes, *table.notes))


def list_columns(columns: list[str]) -> str:
    """The names for a message. A long list shows both ends, as that is where labels are."""
    if len(columns) > _MAX_COLUMNS_SHOWN:
        half = _MAX_COLUMNS_SHOWN // 2
        columns = [*columns[:half], f"({len(columns) - 2 * half:,} more)", *columns[-half:]]
    return ", ".join(columns)
