"""Cutting an XGBoost model, and rescaling its leaves.

XGBoost has no call for either, so these edit its saved form. That is UBJSON, whose arrays can be
changed where they lie. Parsing and writing JSON would take a third as long as the training.
"""

import re
import struct

import numpy as np
from xgboost import Booster, DMatrix

from rtc_bench.calibration.folding import Rescaling
from rtc_bench.errors import InputError

_PROBE_ROWS = 16


def first_rounds(booster: Booster, n_rounds: int) -> Booster:
    """A slice drops the names of categories, so they are copied back into it."""
    first = booster[:n_rounds]
    if "c" in (booster.feature_types or ()):
        source, target = booster.save_raw("ubj"), first.save_raw("ubj")
        if _key("cats") in source:
            target[_categories(target)] = source[_categories(source)]
            _load(first, target)
    return first


def rescale(booster: Booster, rescaling: Rescaling) -> None:
    """Scale every leaf by β, and add what the margins then lack to each class's first tree."""
    rows = _probe(booster)
    before = _margins(booster, rows)
    wanted = rescaling.beta * before + rescaling.shifts(before.shape[1])
    original = booster.save_raw("ubj")
    raw = bytearray(original)
    trees = _leaves(raw)
    for values, is_leaf in trees:
        values[is_leaf] *= rescaling.beta
    _load(booster, raw)

    # That is b, and β − 1 times the base margin, whose form differs between versions.
    lacking = wanted - _margins(booster, rows)
    if np.ptp(lacking, axis=0).max() > 1e-3 * (1 + np.abs(wanted).max()):
        _load(booster, original)
        raise InputError("This version of XGBoost saves its models in a way that cannot be edited.")
    _shift(booster, raw, trees, lacking.mean(axis=0))
    _load(booster, raw)


def _shift(
    booster: Booster, raw: bytearray, trees: list[tuple[np.ndarray, np.ndarray]], shifts: np.ndarray
) -> None:
    values, is_leaf = trees[0]
    if _key("left_children") not in raw:  # A linear model ends with its biases.
        values[-len(shifts) :] += shifts
    elif values.ndim == 2:
        values[is_leaf] += shifts / _tree_weight(raw, 0)
    else:
        trees_per_class = len(_leaves(booster[:1].save_raw("ubj"))) // len(shifts)
        for k, shift in enumerate(shifts):
            values, is_leaf = trees[k * trees_per_class]
            values[is_leaf] += shift / _tree_weight(raw, k * trees_per_class)


def _leaves(raw: bytearray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each tree, a view of the array that has its leaves, and where in it they are."""
    children = _arrays(raw, "left_children", ">i4")
    if not children:
        return [(weights, np.full(len(weights), True)) for weights in _arrays(raw, "weights")]
    base_weights = _arrays(raw, "base_weights")
    width = len(base_weights[0]) // len(children[0])
    if width == 1:
        values = _arrays(raw, "split_conditions")
        return [(one, left < 0) for one, left in zip(values, children, strict=True)]
    # Trees with a vector in each leaf. Before XGBoost 3.2 those were among the base weights.
    vectors = [one.reshape(-1, width) for one in _arrays(raw, "leaf_weights") or base_weights]
    return [(one, np.full(len(one), True)) for one in vectors]


def _arrays(raw: bytearray, name: str, dtype: str = ">f4") -> list[np.ndarray]:
    """Writable views of every typed array of that name."""
    found = re.finditer(re.escape(_key(name)) + rb"\[\$[dl]#L(.{8})", raw, re.DOTALL)
    return [np.frombuffer(raw, dtype, int.from_bytes(one[1]), one.end()) for one in found]


def _tree_weight(raw: bytearray, tree: int) -> float:
    """DART's factor for a tree. After the array's length, each is a letter and four bytes."""
    start = raw.rfind(head := _key("weight_drop") + b"[#L")
    return 1.0 if start < 0 else struct.unpack_from(">f", raw, start + len(head) + 9 + 5 * tree)[0]


def _categories(raw: bytearray) -> slice:
    """An object's keys are sorted, so the next key is known."""
    return slice(raw.index(_key("cats")), raw.index(_key("gbtree_model_param")))


def _key(name: str) -> bytes:
    return b"L" + len(name).to_bytes(8) + name.encode()


def _load(booster: Booster, raw: bytearray) -> None:
    config = booster.save_config()  # Loading a model resets the parameters.
    booster.load_model(raw)
    booster.load_config(config)


def _probe(booster: Booster) -> DMatrix:
    """Rows that reach different leaves. Categories are missing, which any model accepts."""
    rng = np.random.default_rng(0)
    sizes = np.logspace(-1, 2, _PROBE_ROWS)[:, None]
    rows = sizes * rng.standard_normal((_PROBE_ROWS, booster.num_features()))
    rows[:, [k for k, kind in enumerate(booster.feature_types or ()) if kind == "c"]] = np.nan
    return DMatrix(rows, nthread=1)


def _margins(booster: Booster, rows: DMatrix) -> np.ndarray:
    margins = booster.predict(rows, output_margin=True, strict_shape=True, validate_features=False)
    return margins.astype(np.float64)
