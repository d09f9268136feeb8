"""`rtc-bench datasets`."""

import json
from typing import TYPE_CHECKING, Any

from rtc_bench.cli import options
from rtc_bench.cli.console import print_table, say
from rtc_bench.experiment.config import COLUMNS, DATA, Config

if TYPE_CHECKING:
    from rtc_bench.data.dataset import Source

_COUNTS = ("rows", "features", "numerical", "categorical", "classes")


@options.with_config(DATA, COLUMNS)
def datasets(config: Config, as_json: options.Json = False, debug: options.Debug = False) -> None:
    """List datasets at their full size, and for --data how each column is read. Downloads nothing.

    With no options, it lists all the bundled tables.
    """
    from rtc_bench.experiment.selection import select

    config = config.model_copy(update={"preset": config.preset or "standard"})
    listed = [_describe(source) for source in select(config).sources]
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    print_table(
        ["Name", "State", *map(str.title, _COUNTS)],
        [[one["name"], one["state"], *(_number(one[key]) for key in _COUNTS)] for one in listed],
        n_text=2,
    )
    for one in listed:
        if one["columns"] and len(listed) <= len(config.data):
            print()
            rows = [column.values() for column in one["columns"]]
            print_table(["Column", "Read as", "Details"], rows, n_text=3)
    for one in listed:
        for warning in one["warnings"]:
            say(f"Warning about {one['name']}: {warning}")


def _describe(source: "Source") -> dict[str, Any]:
    """Counts that are not known before a download are None."""
    from rtc_bench.data.checks import find_warnings
    from rtc_bench.data.dataset import ExcludedError

    about: dict[str, Any] = {"name": source.name, **dict.fromkeys(_COUNTS), "columns": []}
    about["warnings"] = []
    shape, about["state"] = source.expected_shape(), "not fetched"
    if source.is_local():
        try:
            loaded = source.load(None)
        except ExcludedError as error:
            say(str(error))
            about["state"] = "excluded"
        else:
            shape, about["state"] = loaded.shape, "ready"
            about["numerical"] = shape.n_features - shape.n_categorical
            about["categorical"] = shape.n_categorical
            about["columns"] = [column._asdict() for column in loaded.columns]
            about["warnings"] = find_warnings(loaded)
            for note in loaded.notes:
                say(f"{source.name}: {note}")
    if shape:
        about.update(rows=shape.n_rows, features=shape.n_features, classes=shape.n_classes)
    return about


def _number(count: int | None) -> str:
    return "?" if count is None else f"{count:,}"
