"""Early stopping and calibration as a LightGBM callback."""

import re
from base64 import b64decode, b64encode
from typing import Any

import numpy as np
from lightgbm import Booster, Dataset, early_stopping, train
from lightgbm.callback import CallbackEnv, EarlyStopException

from rtc_bench.calibration.folding import Rescaling
from rtc_bench.calibration.inputs import as_labels
from rtc_bench.calibration.probabilities import PROBABILITY_FLOOR, to_logits
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import CALIBRATOR_KEY, arguments_of, weights_or_none
from rtc_bench.integrations.booster import BoosterAdapter

_OBJECTIVES = ("binary", "cross_entropy", "multiclass", "multiclassova")
# A model has no attributes, but keeps a parameter that has no value, and ignores it silently.
_HELD = re.compile(rf"^\[{CALIBRATOR_KEY}_(\S+): \]\n", re.MULTILINE)
_LEAF_LINES = re.compile(r"\n(leaf_value|internal_value|leaf_const|leaf_coeff)=(.*)")
_PROBE_ROWS = 64
# From these margins on, float64 rounds a probability to 0 and to 1.
_MARGIN_OF_ZERO, _MARGIN_OF_ONE = 709.0, 36.7


class LightGBMStopper(BoosterAdapter):
    """Stops `lightgbm.train` or `LGBMClassifier.fit` on the criterion of held-out rows.

    Those are the last validation set that is not the training rows. Training then leaves the
    calibrated model of the best round.
    """

    order = 25  # After the callbacks that log and record a round.

    def __call__(self, env: CallbackEnv) -> None:
        booster = env.model
        if env.iteration == env.begin_iteration:
            self._start(env)
        logits = self._running_logits(booster, booster.valid_sets[self._validation_index])
        stop = self._stopper.observe(logits, self._labels, None, self._weights)
        if self._improved:
            # Not the count of steps: a round that finds no split adds no tree.
            self._earlier_rounds = booster.current_iteration() - self.best_step
            self._scores = env.evaluation_result_list
            # DART reweighs earlier trees, so they cannot be recovered later.
            if self._is_dart:
                self._dart = booster.model_to_string(), self._margins(booster, _probe(booster))
        if stop or env.iteration == env.end_iteration - 1:
            self._end(booster)
            raise EarlyStopException(self.best_round - 1, self._scores)

    def _start(self, env: CallbackEnv) -> None:
        booster = env.model
        if not isinstance(booster, Booster):
            raise InputError("LightGBMStopper follows one model, so it cannot be used in cv.")
        callbacks = arguments_of(train).get("callbacks") or ()
        has_callback = any(isinstance(one, type(early_stopping(1))) for one in callbacks)
        if has_callback or env.params.get("early_stopping_round", 0) > 0:
            raise self._own_stopping_error("LightGBM's early_stopping_round or early_stopping")
        self._refuse_pipeline("eval_X")
        text = booster.model_to_string(1)
        self._sigmoid = _sigmoid(text)
        self._objective, self._is_dart = _objective(text), "[boosting: dart]" in text
        if self._objective not in (*_OBJECTIVES, None):
            raise InputError(
                f"The objective {self._objective} gives no probabilities of classes. "
                f"Use a custom one, or one of: {', '.join(_OBJECTIVES)}."
            )
        self._validation_index = _held_out_index(booster)
        validation = booster.valid_sets[self._validation_index]
        self._labels = as_labels(validation.get_label(), validation.num_data())
        self._weights = weights_or_none(validation.get_weight())
        # An `init_model` comes as an init_score too, but its trees are part of the model.
        has_offset = env.begin_iteration == 0 and np.any(validation.get_init_score())
        offset = "the validation rows have an init_score, which the model's predictions leave out"
        self._begin(offset if has_offset else self._obstacle(booster))
        if has_offset:
            self._notes["offset"] = "an init_score"

    def _running_logits(self, booster: Booster, validation: Dataset) -> np.ndarray:
        output = _running_predictions(booster, validation)
        if self._folds and self._objective:
            return self._cautious_margins(booster, output)
        return _as_logits(output, self._objective)

    def _cautious_margins(self, booster: Booster, probabilities: np.ndarray) -> np.ndarray:
        """The margins that will be folded, from the probabilities that LightGBM hands over.

        A probability that was rounded to 0 or 1 has lost its margin. It gets the worst one that it
        could have: the least if its row is right, and the largest of any row if it is wrong.
        """
        is_binary = probabilities.ndim == 1
        with np.errstate(divide="ignore"):
            logits = np.log(probabilities / (1 - probabilities) if is_binary else probabilities)
        if np.isfinite(logits).all():
            return logits
        reach = self._sigmoid * (abs(booster.upper_bound()) + abs(booster.lower_bound()))
        if is_binary:
            is_wrong = np.isinf(logits) & ((logits > 0) != self._labels)
        else:
            is_wrong = np.isinf(logits) & (np.arange(logits.shape[1]) == self._labels[:, None])
        least = logits.clip(-_MARGIN_OF_ZERO, _MARGIN_OF_ONE)
        return np.where(is_wrong, np.sign(least) * np.maximum(np.abs(least), reach), least)

    def _end(self, booster: Booster) -> None:
        """Go back to the best round, and calibrate it.

        LightGBM keeps the validation rows only as bins, which the trees in training can read and
        a finished model cannot. So the bins check those trees, and made-up rows the finished model.
        """
        rows = _probe(booster)
        booster.best_iteration = self.best_round
        if self._is_dart:
            text, scored = vars(self).pop("_dart")
            booster.model_from_string(text)
        else:
            self._roll_back(booster)
            scored = self._margins(booster, rows)
        self._finish(booster, rows, scored)

    def _roll_back(self, booster: Booster) -> None:
        for _ in range(booster.current_iteration() - self.best_round):
            booster.rollback_one_iter()
        # LightGBM miscounts its trees for new rows after a first round without any split.
        if not booster.feature_importance(iteration=1).any():
            return
        # A new copy of the rows is predicted from the trees, and not from running sums.
        copy = booster.valid_sets[self._validation_index].subset(list(range(len(self._labels))))
        self._check_is_scored(self._stopper.best_logits, self._running_logits(booster, copy))

    @classmethod
    def _margins(cls, model: Any, data: Any) -> np.ndarray:
        text = model.model_to_string(1)
        n_averaged = cls._n_rounds(model) if _is_forest(text) else 1
        return _sigmoid(text) * model.predict(data, raw_score=True) / n_averaged

    @staticmethod
    def _logits(model: Any, data: Any) -> np.ndarray:
        booster = _booster_of(model)
        return _as_logits(booster.predict(data), _objective(booster.model_to_string(1)))

    @staticmethod
    def _held(model: Any) -> str | None:
        found = _HELD.search(_booster_of(model).model_to_string(1))
        return b64decode(found[1]).decode() if found else None

    @staticmethod
    def _n_rounds(model: Any) -> int:
        """Those that it predicts with, and saves."""
        booster = _booster_of(model)
        n_trained = booster.current_iteration()
        return min(booster.best_iteration, n_trained) if booster.best_iteration > 0 else n_trained

    @staticmethod
    def _obstacle(model: Any) -> str | None:
        objective = _objective(_booster_of(model).model_to_string(1))
        if objective in ("binary", "cross_entropy", "multiclass", None):
            return None
        return f"the objective {objective} does not take the softmax of its scores"

    @staticmethod
    def _rewrite(model: Any, rescaling: Rescaling | None, held: str | None) -> None:
        booster = _booster_of(model)
        text = _HELD.sub("", booster.model_to_string())
        if rescaling:
            text = _rescaled(text, rescaling, booster.num_model_per_iteration())
        if held:
            line = f"[{CALIBRATOR_KEY}_{b64encode(held.encode()).decode()}: ]"
            text = text.replace("\nparameters:\n", f"\nparameters:\n{line}\n", 1)
        # The loaded model has no training state, so training on with its dataset would crash.
        booster.model_from_string(text).free_dataset()


def _rescaled(text: str, rescaling: Rescaling, n_outputs: int) -> str:
    """Every leaf times β, and b in each class's first tree; in a forest, which averages, in all."""
    header, *trees = text.split("\nTree=")
    shifts, is_forest = rescaling.shifts(n_outputs) / _sigmoid(header), _is_forest(header)
    for index, tree in enumerate(trees):
        shift = shifts[index % n_outputs] if is_forest or index < n_outputs else 0.0
        trees[index] = _rescaled_tree(tree, rescaling.beta, float(shift))
    # The list of the trees' lengths is outdated now, and LightGBM can load without it.
    return "\nTree=".join([re.sub(r"\ntree_sizes=.*", "", header), *trees])


def _rescaled_tree(tree: str, beta: float, shift: float) -> str:
    def rescaled(line: re.Match[str]) -> str:
        added = 0.0 if line[1] == "leaf_coeff" else shift
        values = [repr(beta * float(value) + added) for value in line[2].split()]
        return f"\n{line[1]}={' '.join(values)}"

    return _LEAF_LINES.sub(rescaled, tree)


def _held_out_index(booster: Booster) -> int:
    """The last validation set that is not the training rows under another name."""
    training = booster.train_set
    for index, rows in reversed(list(enumerate(booster.valid_sets))):
        is_training = np.array_equal(rows.get_label(), training.get_label()) and np.allclose(
            _running_predictions(booster, rows), _running_predictions(booster, training)
        )
        if not is_training:
            return index
    raise InputError("LightGBMStopper needs held-out rows, as valid_sets or eval_set.")


def _running_predictions(booster: Any, rows: Any) -> np.ndarray:
    """LightGBM hands them only to a metric."""
    outputs = []

    def metric(output: np.ndarray, _: Any) -> list[Any]:
        outputs.append(output)
        return []

    booster.eval(rows, "validation", metric)
    return outputs[0]


def _probe(booster: Booster) -> np.ndarray:
    """Rows drawn from each feature's range or categories, as the model lists them."""
    rng, columns = np.random.default_rng(0), []
    for info in re.findall(r"\nfeature_infos=(.*)", booster.model_to_string(1))[0].split():
        values = np.array(info.strip("[]").replace("none", "0").split(":"), np.float64)
        if info.startswith("["):
            low, high = values.clip(-1e30, 1e30)
            values = np.linspace(low, high, _PROBE_ROWS)
        columns.append(rng.choice(values, _PROBE_ROWS))
    return np.column_stack(columns)


def _booster_of(model: Any) -> Booster:
    return getattr(model, "booster_", model)


def _objective(model_text: str) -> str | None:
    """The built-in objective's name, or None for a custom one."""
    found = re.search(r"^objective=(\w+)", model_text, re.MULTILINE)
    return found[1] if found else None


def _sigmoid(model_text: str) -> float:
    """The factor from a binary model's score to its log-odds."""
    found = re.search(r"^objective=binary sigmoid:(\S+)", model_text, re.MULTILINE)
    return float(found[1]) if found else 1.0


def _is_forest(model_text: str) -> bool:
    return "\naverage_output\n" in model_text


def _as_logits(output: Any, objective: str | None) -> np.ndarray:
    """A built-in objective predicts probabilities, and a custom one margins."""
    if objective is None:
        return output
    if output.ndim == 1:
        return np.log((output + PROBABILITY_FLOOR) / (1 - output + PROBABILITY_FLOOR))
    return to_logits(output)
