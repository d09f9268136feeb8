"""What is looked for in a loaded dataset: anything that would make a verdict on it mislead."""

import re
import shlex
from collections.abc import Iterator

import numpy as np

from rtc_bench.data.dataset import Dataset, sample_rows
from rtc_bench.data.images import Images
from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.data.splits import Rows
from rtc_bench.data.table import Table

_TRAIN_SHARE = 0.64
_MANY_TWINS, _MANY_BLANK = 0.05, 0.01
# A class of 3 rows is missing from training in under 5 % of random splits.
_RARE_ROWS = 3
_MAX_SORTED_ROWS = 100_000
# In the order of a leaking column, the label changes under this share of the times that is usual.
_LEAK = 0.05
_MIN_SUBJECTS, _MAX_ROWS_PER_SUBJECT = 20, 50
_SUBJECT_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|uid|uuid)$|^id[^a-z]|^(customer|client|user|patient|subject|participant|"
    r"person|speaker|account|household|session)[\W_]?(id|no|nr|number|code|key|name)?$)|[a-z]I[dD]$"
)


def find_warnings(dataset: Dataset) -> tuple[str, ...]:
    """Sentences that each name a cause and its remedy. Clean data gets none."""
    if isinstance(dataset, Images):
        return tuple(_image_warnings(dataset))
    return tuple(_table_warnings(dataset)) if isinstance(dataset, Table) else ()


def twin_share(dataset: Table | Images) -> float:
    """The share of test rows that have the features of a training row, on average over splits."""
    if isinstance(dataset, Images):
        seen = {hash(image.tobytes()) for image in dataset.train}
        return float(np.mean([hash(image.tobytes()) in seen for image in dataset.test]))
    return _table_twins(_row_hashes(_columns(dataset)), _own_splits(dataset))


def _image_warnings(images: Images) -> Iterator[str]:
    blank = np.concatenate([_is_blank(images.train), _is_blank(images.test)])
    if blank.mean() >= _MANY_BLANK:
        yield (
            f"{blank.sum():,} of the {len(blank):,} images are blank, of one colour all over. "
            "Check how they were saved, or remove them."
        )
    if (share := twin_share(images)) >= _MANY_TWINS + blank.mean():
        yield (
            f"{share:.0%} of the test images have a twin in training, which rewards learning by "
            "heart. Keep one copy of each image."
        )
    if len(unseen := np.setdiff1d(images.test_labels, images.train_labels)):
        yield (
            f"Classes without a training image: {listed([images.class_names[k] for k in unseen])}. "
            "No model can predict them. Check the names of the classes, or add images."
        )
    if np.ptp(images.test_labels) == 0:
        yield (
            f"All test images are of the class {quoted(images.class_names[images.test_labels[0]])}"
            ", so the scores say nothing of the others. Add test images of every class."
        )


def _is_blank(pixels: np.ndarray) -> np.ndarray:
    blank = (pixels[:, 0, 0] == pixels[:, -1, -1]).all(axis=1)  # Spares a pass over most images.
    blank[blank] = [(image == image[0, 0]).all() for image in pixels[blank]]
    return blank


def _table_warnings(table: Table) -> Iterator[str]:
    if table.left_out:
        yield f"Left out {'; '.join(table.left_out)}. `rtc-bench datasets` gives the details."
    columns, rng = _columns(table), np.random.default_rng(0)
    hashes, rows = _row_hashes(columns), np.arange(len(table.labels))
    splits = _own_splits(table)
    if (share := _table_twins(hashes, splits)) >= _MANY_TWINS:
        # Columns of few values give twins by coincidence, and those do no harm.
        usual = _table_twins(_row_hashes([rng.permutation(column) for column in columns]), splits)
        if share >= usual + _MANY_TWINS + 4 * np.sqrt(usual * (1 - usual) / len(rows)):
            yield (
                f"{share:.0%} of the test rows have a twin in training, with the same features, "
                "which rewards learning by heart. If they are copies, keep one of each."
            )
            rows = np.unique(hashes + table.labels.astype(np.uint64), return_index=True)[1]

    rows = rng.permutation(rows[sample_rows(len(rows), _MAX_SORTED_ROWS)])
    features = dict(zip(table.numerical_names + table.categorical_names, columns, strict=True))
    labels, leaks, subjects = table.labels[rows], [], {}
    for name, values in (features | table.text_codes).items():
        column = _SortedColumn(name, values[rows], labels)
        if column.leaks():
            leaks += [name] * (name in features)
        elif score := column.subject_score():
            subjects[name] = score
    if leaks:
        yield (
            f"The label can be read from {listed(leaks)} alone, which is suspect. If a column is "
            "not known before the label is, leave it out with --drop."
        )
    if subjects and table.design.groups is None:
        name = max(subjects, key=subjects.__getitem__)
        yield (
            f"Rows with the same {quoted(name)} seem to be of one subject, so models are tested "
            f"on subjects that they know. To test on new ones, add --group {shlex.quote(name)}."
        )
    unseen = [np.setdiff1d(table.labels[one.test], table.labels[one.train]) for one in splits]
    rare = np.flatnonzero(np.bincount(table.labels) < _RARE_ROWS)
    if len(rare := np.unique(np.concatenate([rare, *unseen]))):
        yield (
            "Classes without a training row in some splits: "
            f"{listed([table.class_names[k] for k in rare])}. No model can predict them there. "
            "Merge them with others, or remove their rows."
        )


def _columns(table: Table) -> list[np.ndarray]:
    """Each feature as int32, in the order of its values."""
    bits = (np.ascontiguousarray(table.features.numerical.T) + np.float32(0)).view(np.int32)
    return [*(bits ^ ((bits >> 31) & 0x7FFFFFFF)), *table.features.categorical.T]


def _row_hashes(columns: list[np.ndarray]) -> np.ndarray:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = (hashes ^ column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes


def _own_splits(table: Table) -> list[Rows]:
    """Those by group or time. For random splits, chances are worked out instead."""
    design, n_rows = table.design, len(table.labels)
    return [] if design.is_random else [design.rows(n_rows, i) for i in range(design.n_splits)]


def _table_twins(hashes: np.ndarray, splits: list[Rows]) -> float:
    if splits:
        codes = np.unique(hashes, return_inverse=True)[1]
        return float(np.mean([np.isin(codes[one.test], codes[one.train]).mean() for one in splits]))
    counts = np.unique(hashes, return_counts=True)[1]
    return float(np.average(1 - (1 - _TRAIN_SHARE) ** (counts - 1), weights=counts))


class _SortedColumn:
    """Where the label changes from one row to the next, when the rows are sorted by a column."""

    def __init__(self, name: str, values: np.ndarray, labels: np.ndarray) -> None:
        # Equal values keep their shuffled order, as in a stable sort, which is much slower.
        keys = np.sort(values.astype(np.int64) << 32 | np.arange(len(values)))
        self.name, self._counts = name, np.bincount(labels)
        # Whether each row differs from the one before in its label, and in its value.
        self._changes = np.diff(labels[keys & 0xFFFFFFFF], prepend=-1) != 0
        self._starts = np.flatnonzero(np.diff(keys >> 32, prepend=2**32))
        self._sizes = np.diff(self._starts, append=len(keys))
        # How often two random rows differ in their label.
        self._usual = 1 - ((self._counts / len(keys)) ** 2).sum()

    def leaks(self) -> bool:
        n_rows, n_classes = len(self._changes), np.count_nonzero(self._counts)
        # The order of a code, whose values have many rows each, means nothing.
        n_needed = self._changes[self._starts].sum() if self._sizes.mean() >= 10 else n_classes
        n_usual = self._usual * n_rows
        is_pure = self._changes.sum() - n_needed <= _LEAK * n_usual
        return bool(is_pure and n_usual >= 10 + n_classes and not self._is_named_id())

    def subject_score(self) -> float:
        """Above 0 if equal values share their label far more than close ones, or are named so."""
        firsts = self._starts[self._sizes > 1]
        if len(firsts) < _MIN_SUBJECTS:
            return 0.0
        between, within = (self._changes[firsts + offset].mean() for offset in (0, 1))
        lead = min(between, self._usual) - within
        alike = lead > max(self._usual / 4, 4 * np.sqrt(self._usual / len(firsts)))
        small = self._sizes.mean() <= _MAX_ROWS_PER_SUBJECT
        if self._is_named_id() and (small or alike or within < self._usual / 2):
            return 2 + lead
        return lead if alike and small and np.median(self._sizes) > 1 else 0.0

    def _is_named_id(self) -> bool:
        n_repeated = np.count_nonzero(self._sizes > 1)
        many = n_repeated >= max(_MIN_SUBJECTS, len(self._sizes) / 20)
        return bool(many and _SUBJECT_NAME.search(self.name))
