"""Whether the scores bear out the classes that their columns were tied to."""

import re
import shlex

import numpy as np
import pandas as pd

from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.errors import InputError
from rtc_bench.user_logits.classes import REMEDY, Classes, are_numbered, words_of

# In standard errors: evidence that chance would hardly give.
_CLEAR = 3
_MIN_ROWS = 20
# What a name says that its column holds. A bare number names a class.
_KINDS = re.compile(r"\b(logit|margin|prob|score|pred|out|class|label|[zp]\b|^(?=\d+$))")


def rows_to_judge_by(labels: np.ndarray, count: int) -> np.ndarray:
    """Labelled rows, four from each class in turn, so that rare ones have their say."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
    turns = pd.Series(rows).groupby(labels[rows]).cumcount().to_numpy() // 4
    return rows[np.lexsort((labels[rows], turns))[:count]]


def check_all_are_scores(
    classes: Classes, n_candidates: int, logits: np.ndarray, labels: np.ndarray
) -> None:
    """Taken for a class, a column of amounts, epochs or predictions would change every result."""
    columns, absent = classes.columns, classes.absent
    kinds = {tuple(_KINDS.findall(words_of(name))) for name in columns}
    are_letters = max(map(len, columns)) == 1
    is_declared, is_silent = len(kinds) == 1 and kinds != {()}, kinds == {()} or are_letters
    if absent:
        is_certain = (is_declared or are_letters) and not _has_a_copy(absent, logits, labels)
    elif len(columns) == 2 and _are_rivals(logits, labels):
        is_certain = False
    elif len(columns) == n_candidates == 2 and is_silent:
        # One of two logits falls as the other rises, or is the reference, which is 0.
        are_opposed = logits.sum(axis=1).std() < np.diff(logits).std() / 2
        is_certain = len(logits) < _MIN_ROWS or are_opposed or not logits.any(axis=0).all()
    else:
        is_certain = (
            is_declared or len(columns) == 1 or (is_silent and len(columns) == n_candidates)
        )
    is_named = not (absent or classes.by_position or are_numbered(columns))
    if not (is_certain or is_named):
        raise InputError(
            f"{listed(columns)} may not all be the scores of a class. {REMEDY} One that numbers "
            "checkpoints goes to --step. If all are logits, add --logits."
        )


def _has_a_copy(columns: list[int], logits: np.ndarray, labels: np.ndarray) -> bool:
    """Whether one of these columns repeats each row's highest score, or that of its label."""
    logits, labels = logits[labels >= 0], labels[labels >= 0]
    top = np.delete(logits, columns, axis=1).max(axis=1)
    own = logits[np.arange(len(labels)), labels]
    is_copy = [(one == logits[:, columns].T).all(axis=1).any() for one in (top, own)]
    return len(labels) >= _MIN_ROWS and any(is_copy)


def _are_rivals(logits: np.ndarray, labels: np.ndarray) -> bool:
    """Whether two columns favour one class, as two models' do, and one beats their difference."""
    rows = pd.DataFrame(np.column_stack([logits, np.diff(logits), labels]))[labels >= 0]
    first, second, margin, _ = np.sqrt(len(rows)) * rows.corr("spearman").iloc[-1]
    weaker, stronger = sorted([abs(first), abs(second)])
    return bool(first * second > 0 and weaker > _CLEAR and stronger > abs(margin))


def check_agreement(classes: Classes, logits: np.ndarray, labels: np.ndarray) -> None:
    """Refuse a pairing that these labelled rows speak against."""
    log_probabilities = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    ranks = pd.DataFrame(log_probabilities).rank().to_numpy() - (len(labels) + 1) / 2
    is_reversed = ranks[labels == 1, 0].sum() > ranks[labels == 1, 1].sum()
    if len(classes.columns) > 1:
        _refuse_better_pairing(classes, ranks, labels)
    if is_reversed and len(classes.columns) == 2 and classes.by_position:
        raise InputError(
            f"{quoted(classes.columns[0])} was taken for the class {quoted(classes.names[0])}, "
            f"but is higher in the rows of {quoted(classes.names[1])}. {REMEDY}"
        )
    if is_reversed and len(classes.columns) == 1:
        other, high = classes.names
        raise InputError(
            f"{quoted(classes.columns[0])} was taken for a score of {quoted(high)}, but is higher "
            f"in the rows of {quoted(other)}. If it is a score of that class, add "
            f"--positive={shlex.quote(other)}. Otherwise it does worse than chance."
        )


def _refuse_better_pairing(classes: Classes, ranks: np.ndarray, labels: np.ndarray) -> None:
    """The best pairing on half of the rows must not clearly beat the given one on the others."""
    given = np.arange(ranks.shape[1])
    totals = np.zeros((len(given), len(given)))
    np.add.at(totals, labels[::2], ranks[::2])
    best = totals.argmax(axis=1)
    # A class that the model hardly knows does not take the column of one that it resembles.
    best = np.where(totals.argmax(axis=0)[best] == given, best, given)
    rows = np.arange(1, len(labels), 2)
    gains = ranks[rows, best[labels[rows]]] - ranks[rows, labels[rows]]
    if gains.sum() > _CLEAR * np.sqrt(np.square(gains).sum()):
        worst = np.bincount(labels[rows], gains).argmax()
        raise InputError(
            f"{quoted(classes.columns[worst])} was taken for the class "
            f"{quoted(classes.names[worst])}, but {quoted(classes.columns[best[worst]])} predicts "
            f"that class far better. Check that high values mean a likely class. {REMEDY}"
        )
