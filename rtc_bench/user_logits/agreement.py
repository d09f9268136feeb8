"""Whether the scores bear out the classes that their columns were tied to."""

import re
import shlex

import numpy as np
import pandas as pd

from rtc_bench.data.reading.text import listed, quoted
from rtc_bench.errors import InputError
from rtc_bench.user_logits.classes import REMEDY, Classes, are_alike, say_what_they_are

# In standard errors: evidence that chance would hardly give, and some evidence.
_CLEAR, _SOME = 3, 2
_MIN_ROWS = 20
_ROWS_PER_TURN = 4
_FEATURE_NAME = re.compile(r"(?i)(?:[xfv]|var|pc)\d+|feat(?:ure)?[ _]?\d+")


def rows_to_judge_by(labels: np.ndarray, count: int) -> np.ndarray:
    """Labelled rows, taken from each class in turn, so that rare ones have their say."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
    turns = pd.Series(rows).groupby(labels[rows]).cumcount().to_numpy() // _ROWS_PER_TURN
    rows, turns = rows[turns < count / _ROWS_PER_TURN], turns[turns < count / _ROWS_PER_TURN]
    return rows[np.lexsort((labels[rows], turns))[:count]]


def check_agreement(classes: Classes, logits: np.ndarray, labels: np.ndarray) -> None:
    """Refuse a pairing that these labelled rows speak against."""
    if len(classes.columns) > 1:
        shifted = logits - logits.max(axis=1, keepdims=True)
        log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        _refuse_better_pairing(classes, _standard_ranks(log_probabilities), labels)
    elif _lead(_standard_ranks(logits)[:, 1], labels == 1) < 0:
        other, high = classes.names
        raise InputError(
            f"{quoted(classes.columns[0])} was taken for a score of {quoted(high)}, but is higher "
            f"in the rows of {quoted(other)}. If it is a score of that class, add "
            f"--positive={shlex.quote(other)}. Otherwise it does worse than chance."
        )


def check_all_are_scores(
    classes: Classes, logits: np.ndarray, labels: np.ndarray, is_declared: bool
) -> None:
    """Taken for a class, a column of amounts, epochs or predictions would change every result."""
    columns, absent = classes.columns, classes.absent
    if (absent or len(columns) == 2) and _FEATURE_NAME.fullmatch(columns[0]) and not is_declared:
        raise InputError(
            f"{listed(columns)} are named like features. Pass those that are to --drop, or if each "
            "is the score of a class, add --logits."
        )
    top = np.delete(logits, absent, axis=1).max(axis=1, keepdims=True)
    copies_top = len(labels) >= _MIN_ROWS and (logits[:, absent] == top).all(axis=0).any()
    if absent and (copies_top or not are_alike(columns)):
        raise InputError(
            f"no row has the class of {listed([columns[k] for k in absent])}, which may be none. "
            f"{REMEDY} One that numbers checkpoints goes to --step."
        )
    is_named = say_what_they_are(classes)
    if len(columns) != 2 or (is_named and not classes.by_position):
        return
    # A reference class has the logit 0 throughout.
    sizes = [size for size in np.median(np.abs(logits), axis=0) if size] or [1]
    ranks = _standard_ranks(logits)
    leads = [_lead(ranks[:, k], labels == k) for k in (0, 1) if ranks[:, k].any()]
    needed = -_CLEAR if is_named or len(labels) < _MIN_ROWS else _SOME
    is_spoilt = not is_named and _one_alone_is_better(logits, labels)
    if max(sizes) > 5 * min(sizes) or min(leads, default=needed) < needed or is_spoilt:
        raise InputError(
            f"{listed(columns)} do not look like the scores of {listed(classes.names)}, in that "
            f"order. {REMEDY}"
        )


def _one_alone_is_better(logits: np.ndarray, labels: np.ndarray) -> bool:
    """Whether one of two columns clearly ranks the rows better than their difference does."""
    ranks = _standard_ranks(np.c_[logits[:, 1] - logits[:, 0], -logits[:, 0], logits[:, 1]])
    gains = (ranks[:, 1:] - ranks[:, :1]) * (labels - labels.mean())[:, None]
    return bool((gains.sum(axis=0) > _CLEAR * np.linalg.norm(gains, axis=0)).any())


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


def _standard_ranks(scores: np.ndarray) -> np.ndarray:
    """Each column's ranks, with a mean of 0 and a variance of about 1."""
    ranks = pd.DataFrame(scores).rank().to_numpy()
    return (ranks - (len(ranks) + 1) / 2) * np.sqrt(12) / len(ranks)


def _lead(ranks: np.ndarray, is_member: np.ndarray) -> float:
    """By how many standard errors a class's rows rank above the others."""
    share = is_member.mean()
    if share in (0, 1):
        return np.inf
    return round(ranks[is_member].sum() / np.sqrt(len(ranks) * share * (1 - share)), 9)
