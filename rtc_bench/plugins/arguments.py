"""Literal arguments in a plug-in's name, as in `mine.py:Rule(window=5)`."""

import ast
import inspect
import re
from functools import partial
from typing import Any

from rtc_bench.errors import InputError, unknown
from rtc_bench.models.base import Model
from rtc_bench.plugins.versions import SHORT_LABEL


def split_arguments(name: str) -> tuple[str, str]:
    """The reference, and the arguments with their brackets. A path may have brackets too."""
    found = re.fullmatch(r"([\w.-]+|.*?:\w+)(\(.*)", name, re.DOTALL)
    return (found[1], found[2]) if found else (name, "")


def with_arguments(name: str, target: Any, arguments: str) -> Any:
    """A model with other defaults, a criterion with more arguments, or what `target` returns."""
    positional, keywords = _literals(name, arguments)
    if isinstance(target, type) and issubclass(target, Model):
        bound = _model_with(name, target, positional, keywords)
    else:
        try:
            bound = _called_with(target, positional, keywords)
        except Exception as error:
            raise InputError(f"{name} cannot be made with these arguments: {error!r}.") from error
    # The members of a sweep must not share one label.
    if label := getattr(target, "__dict__", {}).get(SHORT_LABEL):
        setattr(bound, SHORT_LABEL, f"{label}{arguments}")
    return bound


def _literals(name: str, arguments: str) -> tuple[list[Any], dict[str, Any]]:
    try:
        match ast.parse(f"_{arguments}", mode="eval").body:
            case ast.Call(ast.Name(), values, keywords) if all(one.arg for one in keywords):
                by_name = {str(one.arg): ast.literal_eval(one.value) for one in keywords}
                if len(by_name) == len(keywords):
                    return [ast.literal_eval(value) for value in values], by_name
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(
        f"{name}: arguments must be literals, each given once, as in Rule(window=5, kind='mean')."
    )


def _model_with(name: str, model: type[Model], positional: list[Any], keywords: dict) -> type:
    if positional:
        raise InputError(f"{name}: a model's arguments are its hyperparameters, given by name.")
    for key in sorted(keywords.keys() - model.defaults.keys()):
        raise unknown(f"{model.__name__} hyperparameter", key, list(model.defaults))
    # No module holds the class, so it goes to workers by value, as a script's classes do.
    members = {"defaults": {**model.defaults, **keywords}, "__module__": "__main__"}
    return type(f"{model.__name__}WithArguments", (model,), members)


def _called_with(target: Any, positional: list[Any], keywords: dict[str, Any]) -> Any:
    try:
        inspect.signature(target).bind(None, None, **keywords)
        is_criterion = not (positional or isinstance(target, type))
    except TypeError:
        is_criterion = False
    if not is_criterion:
        return target(*positional, **keywords)
    bound = partial(target, **keywords)
    vars(bound).update(vars(target))  # Such as `keep` and `version`.
    return bound
