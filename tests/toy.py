"""Small simulated datasets."""

import numpy as np
import pandas as pd

from rtc_bench.data.table import code_table


def table(n_rows=400, n_numbers=3, categories=(1, 2, 5, 8, 9), n_classes=3, seed=0):
    """A table whose class follows, with noise, from its first column."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_rows)
    frame = pd.DataFrame({f"x{i}": rng.standard_normal(n_rows) for i in range(n_numbers)})
    for i, count in enumerate(categories):
        frame[f"c{i}"] = rng.integers(count, size=n_rows).astype(str)
    if n_numbers:
        frame["x0"] += 3 * labels
    else:
        frame["c0"] = np.where(rng.random(n_rows) < 0.9, labels.astype(str), frame["c0"])
    return code_table("toy", frame.assign(y=labels), "y")
