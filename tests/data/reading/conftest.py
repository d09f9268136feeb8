from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.paths import open_tables


@pytest.fixture
def frame():
    rng, n_rows = np.random.default_rng(0), 60
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, n_rows),
            "income": rng.uniform(100, 2e6, n_rows).round(2),
            "balance": rng.normal(0, 3000, n_rows).round(2),
            "visits": rng.integers(0, 9000, n_rows),
            "city": rng.choice(["Zürich", "São Paulo", "Paris, TX", 'The "Hague"'], n_rows),
            "member": rng.random(n_rows) < 0.5,
            "churn": rng.choice(["no", "sí"], n_rows),
        }
    )
    table.loc[5, "city"] = None
    return table


@pytest.fixture
def load():
    """Load a path, or text, bytes or a DataFrame after saving it as t.csv."""

    def load(content, target="churn", max_rows=None, **choices):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = content if isinstance(content, Path) else Path("t.csv")
        if content is not path:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        (source,) = open_tables(path, ColumnChoices(target, **choices))
        return source.load(max_rows)

    return load


@pytest.fixture
def load_column(load):
    """Load the cells, repeated, as the column x beside a label and a column of whole numbers."""

    def load_column(cells, separator=",", other=7, **choices):
        table = pd.DataFrame({"x": list(cells) * 12, "other": other})
        table["churn"] = np.arange(len(table)) % 2
        return load(table.to_csv(index=False, sep=separator), **choices)

    return load_column
