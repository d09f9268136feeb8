"""The column to predict, and the ways in which it can be unfit for classification."""

import re
import shlex
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtc_bench.data.reading.categories import NO, YES, Categories, read_categories
from rtc_bench.data.reading.grid import Grid
from rtc_bench.data.reading.numbers import number_share
from rtc_bench.data.reading.text import (
    MISSING_NUMBER,
    NO_VALUE,
    ambiguity,
    cite,
    listed,
    name_key,
    quoted,
)
from rtc_bench.data.splits import MIN_ROWS
from rtc_bench.errors import InputError

MAX_CLASSES = 1000
# Up to these counts, different numbers are taken for classes without asking.
_FEW_FRACTIONS, _FEW_WHOLE_NUMBERS = 10, 20
# What may stand for a missing label, and what may also do so beside numbers or answers.
_MARKER = re.compile(
    r"(?i)n[./]?a\.?|n[./]d\.?|k\.a\.|null|nan|missing|[-–—.?]*|\.[a-z]|-99+"
    r"|# .*|#(nv|\w/\w.*|\S+[!?])|err:\d{3}"
    r"|[(<\[](blank|empty|null|none|missing|leer|leeg|vide|vuoto|vazio|en blanco)[)>\]]"
)
_NO_ANSWER = re.compile(
    r"(?i)none|nil|undefined|unlabell?ed|tbd|99+|\*|unknown|unbekannt|inconnue?|desconocido"
)
# Beside one of these, NA is North America.
_REGIONS = {"eu", "eur", "europe", "emea", "asia", "apac", "latam", "as", "af", "oc", "sa"}
_ABBREVIATED = ("yes", "no", "true", "false", "male", "female", "ja", "nein", "oui", "non")
_INITIALS = {word: word[0] for word in _ABBREVIATED}


def read_target(grid: Grid, name: str, declared: bool) -> Categories:
    """The labels, after dropping the rows without one. `declared` takes them as written."""
    cells = grid.cells(name)
    labels = read_categories(cells, as_written=True) if declared else _read_labels(cells)
    if not labels.names:
        raise InputError(f"the target {quoted(name)} is empty in every row.")
    if not labels.codes.all():
        grid.leave_out_rows(cells[labels.codes == 0], "without a label")
        labels = labels.take(np.flatnonzero(labels.codes))
    if not (declared or grid.is_nominal(name)):
        _refuse_quantities(grid, name, labels)
    return labels


def _read_labels(cells: pd.Series) -> Categories:
    """A class too many would change every score, so each label must be one for certain."""
    labels = read_categories(cells, NO_VALUE)
    words = _words(labels.names)
    are_answers = words <= YES | NO and words & YES and words & NO
    if are_answers and labels.numbers is None:
        labels = read_categories(cells, MISSING_NUMBER)
    keep = f"--categorical {shlex.quote(cells.name)}"
    refuse_doubtful_labels(cells, labels, f"{keep} to keep it as a class")
    spellings: dict[object, str] = {}
    for label in labels.names:
        meaning = name_key(label) in YES if are_answers else _gist(label)
        if (twin := spellings.setdefault(meaning, label)) != label:
            both = " and ".join(_cite_label(cells, labels, one) for one in (twin, label))
            remedy = f"Spell it in one way, or add {keep} to keep both."
            raise ambiguity(cells, f"{both} may be one class or two", remedy)
    return labels


def refuse_doubtful_labels(cells: pd.Series, labels: Categories, how_to_keep: str) -> None:
    if doubtful := _doubtful_labels(labels.names):
        reason = f"{_cite_label(cells, labels, doubtful[0])} may be a class or a missing label"
        remedy = f"Add --missing={shlex.quote(doubtful[0])}, or {how_to_keep}."
        raise ambiguity(cells, reason, remedy)


def _cite_label(cells: pd.Series, labels: Categories, label: str) -> str:
    return cite(cells[labels.codes == labels.names.index(label) + 1])


def _words(labels: Sequence[str]) -> set[str]:
    return {name_key(label) for label in labels if label not in MISSING_NUMBER}


def _doubtful_labels(labels: Sequence[str]) -> list[str]:
    """Those such as NA and -, unless the others show that they are classes."""
    words = _words(labels)
    classes = {"NA", "na"} if words & _REGIONS else {"-", "–"} if "+" in words else set()
    doubtful = [one for one in labels if _MARKER.fullmatch(_unquoted(one)) and one not in classes]
    if len(labels) == 3 and len(words & (YES | NO)) == 2:
        doubtful += filter(_NO_ANSWER.fullmatch, labels)
    elif len(others := [one for one in labels if not one.isdigit()]) == 1:
        doubtful += filter(_NO_ANSWER.fullmatch, others)
    return doubtful if len(labels) > 2 else []


def _unquoted(label: str) -> str:
    """Also without the b with which Python prints bytes."""
    return re.sub(r"""^b?(['"])(.*)\1$""", r"\2", label)


def _gist(label: str) -> str | float:
    """A number's value, or a word without case, accents, quotes, a full stop, a comment or gaps."""
    bare = re.sub(r"(?<=.) *#.+", "", name_key(_unquoted(label)))
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d+)?", bare):
        return float(bare.replace(",", "."))
    letters = unicodedata.normalize("NFD", bare).strip(".'\"") or label
    letters = re.sub(r"[\u0300-\u036f]|(?<=[^\W\d])[-_ ](?=[^\W\d])", "", letters)
    return _INITIALS.get(letters, letters)


def _refuse_quantities(grid: Grid, name: str, labels: Categories) -> None:
    n_values, numbers = len(labels.names), labels.numbers
    if numbers is None:
        many = n_values > _FEW_WHOLE_NUMBERS and number_share(grid.cells(name)) > 0.8
    elif (numbers == np.rint(numbers)).all():
        counts_classes = numbers[0] in (0, 1) and np.ptp(numbers) == n_values - 1
        many = n_values > _FEW_WHOLE_NUMBERS and not counts_classes
    else:
        many = n_values > _FEW_FRACTIONS
    if many:
        raise InputError(
            f"the target {quoted(name)} looks like regression: it has {n_values:,} different "
            f"numbers, such as {listed(labels.names[:3])}. Only classification is measured. "
            f"Group the values into classes, or if they are classes, add --categorical {name!r}."
        )


def check_classes(name: str, labels: Categories) -> None:
    """For the rows that will be used."""
    n_rows, n_classes = len(labels.codes), len(labels.names)
    if n_rows < MIN_ROWS:
        raise InputError(
            f"too few rows: {n_rows} with a label cannot be split three ways; {MIN_ROWS} can."
        )
    if n_classes == 1:
        raise InputError(
            f"the target {quoted(name)} has only one class: all {n_rows:,} rows used are "
            f"{quoted(labels.names[0])}. At least two classes are needed."
        )
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"the target {quoted(name)} has {n_classes:,} classes, more than the limit of "
            f"{MAX_CLASSES:,}. Check --target, or merge rare classes."
        )
    if n_classes > n_rows / 2:
        raise InputError(
            f"the target {quoted(name)} has {n_classes:,} classes in {n_rows:,} rows, like an "
            "identifier or a regression target. Check --target, or merge rare classes."
        )
