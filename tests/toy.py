"""Small simulated datasets, and the built-in models."""

from pathlib import Path

import numpy as np
import pandas as pd

from rtc_bench.data.images import Images
from rtc_bench.data.table import code_table
from rtc_bench.models import of_suite

BUNDLED_FOLDER = Path(__file__).parents[1] / "rtc_bench/data/bundled"
MODELS = of_suite("tabular") | of_suite("vision")


def frame(n_rows=400, n_numbers=3, categories=(1, 2, 5, 8, 9), n_classes=3, seed=0):
    """A table whose class `y` follows, with noise, from its first column."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(n_classes, size=n_rows)
    frame = pd.DataFrame({f"x{i}": rng.standard_normal(n_rows) for i in range(n_numbers)})
    for i, count in enumerate(categories):
        frame[f"c{i}"] = rng.integers(count, size=n_rows).astype(str)
    if n_numbers:
        frame["x0"] += 3 * labels
    else:
        frame["c0"] = np.where(rng.random(n_rows) < 0.9, labels.astype(str), frame["c0"])
    return frame.assign(y=labels)


def table(*sizes, **named_sizes):
    return code_table("toy", frame(*sizes, **named_sizes), "y")


def rows_of_split(n_rows, index):
    """The numbers of the training, validation and test rows of any table of that size."""
    numbered = pd.DataFrame({"row": range(n_rows), "y": np.arange(n_rows) % 2})
    return rows_in(code_table("numbered", numbered, "y").split(index))


def rows_in(split):
    """The same, of a table whose first column is the row's number."""
    parts = split.problem.train, split.problem.val, split.problem.test
    return [part.numerical[:, 0].astype(int) for part in parts]


def images(n_train=150, n_test=40, n_channels=3, n_classes=3, seed=0):
    """Noisy images whose brightness follows their class."""
    rng = np.random.default_rng(seed)

    def draw(count):
        labels = rng.integers(n_classes, size=count)
        noise = rng.integers(60, size=(count, 32, 32, n_channels))
        return (noise + (190 * labels // (n_classes - 1))[:, None, None, None]).astype("u1"), labels

    return Images(*draw(n_train), *draw(n_test), tuple(map(str, range(n_classes))))


def save_images(path, images):
    train = {"x_train": images.train, "y_train": images.train_labels}
    np.savez(path, **train, x_test=images.test, y_test=images.test_labels)


def split_for(model, **sizes):
    """A split that `model` can learn, small enough to train on in a test."""
    return (images(**sizes) if model.suite == "vision" else table(**sizes)).split(0)
