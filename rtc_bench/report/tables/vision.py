"""The paper's tables E.1 and E.2: test scores after temperature scaling, by stopping criterion."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import stats

from rtc_bench.analysis.names import procedure_label
from rtc_bench.analysis.procedures import Procedure, recorded, rows_of, stopping_rules
from rtc_bench.report import labels
from rtc_bench.report.tables import formats

_PAPER_ROWS = [Procedure(name) for name in ("logloss", "brier", "error", "ts-refinement")]
_COLUMNS = {
    "logloss": "Logloss",
    "brier": "Brier",
    "accuracy": "Accuracy (%)",
    "ece": "ECE",
    "smece": "smECE",
}
# The images used and, of those, the validation images, in the paper's protocol.
_PAPER_SIZES = {"cifar10": (60_000, 5_000), "cifar100": (60_000, 5_000), "svhn": (99_289, 7_326)}
_PAPER_EPOCHS = 300
_PAPER_MODELS = ["resnet18", "wrn28-10"]


def score_table(scores: pd.DataFrame, protocol: Mapping[str, Any]) -> pd.DataFrame:
    """For one model, a row for each dataset, procedure and metric.

    `interval` is half the width of the mean's 95% t-interval over seeds, and NaN with one seed.
    `paper` is the published mean where the protocol is the paper's, and otherwise NaN. Where only
    the dataset is the paper's, a column named after each of its networks has that network's mean.
    """
    calibrated = rows_of(
        scores, [*stopping_rules(scores), *(p for p in recorded(scores) if p.calibration != "none")]
    )
    cell = ["model", "dataset", "criterion", "calibration", "metric"]
    long = calibrated.assign(accuracy=100 * (1 - calibrated["error"])).melt(
        cell[:-1], list(_COLUMNS), "metric"
    )
    table = long.groupby(cell, as_index=False, sort=False)["value"].agg(["mean", "sem", "size"])
    table["interval"] = table["sem"] * stats.t.ppf(0.975, table["size"] - 1)

    published = pd.read_csv(Path(__file__).with_name("paper_vision.csv"), comment="#")
    published = published.assign(calibration="ts").melt(cell[:-1], None, "metric", "paper")
    runs = calibrated.drop_duplicates("dataset").itertuples()
    shared = [run for run in runs if (run.n_rows, run.n_val) == _PAPER_SIZES.get(run.dataset)]
    comparable = [
        run.dataset
        for run in shared
        if run.model in _PAPER_MODELS
        and run.n_steps == _PAPER_EPOCHS
        and not {"schedule", "set", "train_rows"} & protocol.keys()
    ]
    by_network = published.pivot(index=cell[1:], columns="model", values="paper").reset_index()
    others = {run.dataset for run in shared}.difference(comparable)
    table = table.merge(by_network[by_network["dataset"].isin(others)], "left", on=cell[1:])
    return table.merge(published[published["dataset"].isin(comparable)], "left", on=cell)


def table_note(table: pd.DataFrame) -> str:
    seeds, most = labels.counted_range(table["size"], "seed"), table["size"].max()
    note = (
        f"{labels.model_label(table['model'].iloc[0])}: test scores after temperature scaling, "
        f"as the mean over {seeds}{' with its 95% t-interval' if most > 1 else ''}. "
        "A dataset's best rounded mean is in bold."
    )
    if (table["calibration"] != "ts").any():
        note += " A row that names another calibrator has that one instead."
    if table["paper"].notna().any():
        note += " In parentheses is the mean of Berta, Holzmüller, Jordan and Bach (2025)."
    if table[_PAPER_MODELS].notna().any(axis=None):
        note += (
            " In parentheses are ResNet-18 / WRN-28-10 from Tables E.1 and E.2 of Berta, "
            "Holzmüller, Jordan and Bach (2025). They were trained otherwise, so compare the "
            "order of the criteria, not the levels."
        )
    return note


def to_markdown(table: pd.DataFrame, caption: str) -> str:
    return formats.markdown(caption, _cells(table, formats.escape_markdown, "**{}**", "±"), 2)


def to_latex(table: pd.DataFrame, caption: str) -> str:
    cells = _cells(table, formats.escape_latex, r"\textbf{{{}}}", r"$\pm$")
    return formats.latex(caption, cells, 2)


def _cells(
    table: pd.DataFrame, escape: Callable[[str], str], bold: str, plus_minus: str
) -> list[list[str]]:
    rows = [list(map(escape, ["Dataset", "Stopping on", *_COLUMNS.values()]))]
    for dataset, part in table.groupby("dataset", sort=False):
        by_cell = part.set_index(["metric", *Procedure._fields]).sort_index()
        present = recorded(part)
        procedures = dict.fromkeys([*(p for p in _PAPER_ROWS if p in present), *present])
        for index, procedure in enumerate(procedures):
            label = procedure_label(procedure).removesuffix("+TS")
            label += " without TS" if procedure.calibration == "none" else ""
            rows.append([escape("" if index else dataset), escape(label)])
            for metric in _COLUMNS:
                digits, pick = (1, "max") if metric == "accuracy" else (3, "min")
                cell = by_cell.loc[metric, *procedure]
                text = f"{cell['mean']:.{digits}f}"
                if text == f"{by_cell.loc[metric, 'mean'].agg(pick):.{digits}f}":
                    text = bold.format(text)
                if pd.notna(cell["interval"]):
                    text += f" {plus_minus} {cell['interval']:.{digits}f}"
                if len(papers := cell[["paper", *_PAPER_MODELS]].dropna()):
                    text += f" ({' / '.join(f'{mean:.{digits}f}' for mean in papers)})"
                rows[-1].append(text)
    return rows
