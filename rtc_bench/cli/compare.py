"""`rtc-bench compare`."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rtc_bench.cli import options
from rtc_bench.cli.console import print_table, say
from rtc_bench.errors import InputError

if TYPE_CHECKING:
    from rtc_bench.store.results import Results


def compare(
    other: Annotated[Path, typer.Argument(metavar="FOLDER", show_default=False)],
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Say how far --results is from another folder's, such as results/published."""
    from rtc_bench.api import load

    both = {results: load(results), other: load(other)}
    n_compared = sum(part(results, other, both) for part in (_experiments, _theory, _calibrators))
    if not n_compared:
        raise InputError(f"{results} and {other} have no results in common.")


def _experiments(here: Path, there: Path, both: "Mapping[Path, Results]") -> int:
    from rtc_bench.analysis.distance import distances, n_unshared, setup_differences
    from rtc_bench.analysis.evidence import Evidence
    from rtc_bench.report.labels import model_label
    from rtc_bench.report.tables.columns import percent_text
    from rtc_bench.wording import counted

    ours, theirs = (
        {name: one for one in both[folder] for name in one.about if len(one.scores)}
        for folder in (here, there)
    )
    _name_unshared("{}", {here: ours, there: theirs})
    found = {
        name: distances(Evidence.of(ours[name]).scores, Evidence.of(theirs[name]).scores)
        for name in sorted(ours.keys() & theirs.keys())
    }
    shared = [name for name, table in found.items() if len(table)]
    for name in sorted(found.keys() - shared):
        say(f"{name} has other runs in {here} than in {there}.")
    for name in shared:
        print(f"\n{name}: test logloss of the checkpoints that the criteria chose\n")
        remarks = list(setup_differences(ours[name].about[name], theirs[name].about[name]))
        for folder, own, other in ((here, ours, theirs), (there, theirs, ours)):
            if n_runs := n_unshared(own[name].scores, other[name].scores):
                remarks.append(f"Not compared: {counted(n_runs, 'run')} that only {folder} has.")
        if remarks:
            print(*remarks, "", sep="\n")
        gaps = ["Same choice", "Median gap", "Largest gap"]
        print_table(
            ["Model", "Setting", "Runs", *gaps, "Verdict here", "Verdict there"],
            [
                [
                    *(model_label(row.model), row.setting, row.n_runs, f"{row.same_choice:.0%}"),
                    *(f"{gap:.2f}%" for gap in (row.median_gap, row.largest_gap)),
                    *map(percent_text, (row.our_change, row.their_change)),
                ]
                for row in found[name].itertuples()
            ],
            n_text=2,
        )
    return len(shared)


def _name_unshared(label: str, names: Mapping[Path, Collection[str]]) -> None:
    for folder, own in names.items():
        for name in sorted(own):
            if any(name not in other for other in names.values()):
                say(f"{label.format(name)} is only in {folder}.")


def _theory(here: Path, there: Path, both: "Mapping[Path, Results]") -> int:
    from rtc_bench.store.tables import THEORY_HEATMAP

    ours, theirs = (both[folder].table(THEORY_HEATMAP) for folder in (here, there))
    _name_unshared("The {} theory", {here: ours.notes, there: theirs.notes})
    shared = sorted(ours.notes.keys() & theirs.notes.keys())
    for name in shared:
        cells = ours.rows_of(name).merge(
            theirs.rows_of(name), on=["alpha", "beta", "bayes_error", "log10_ratio"]
        )
        gap = (cells["gain_percent_x"] - cells["gain_percent_y"]).abs().max()
        print(
            f"\nTheory, {name}: in {len(cells):,} cells the gain differs by up to {gap:.2g} points."
        )
    return len(shared)


def _calibrators(here: Path, there: Path, both: "Mapping[Path, Results]") -> int:
    from rtc_bench.store.tables import CALIBRATORS

    ours, theirs = (both[folder].table(CALIBRATORS) for folder in (here, there))
    _name_unshared("The calibrators' {} preset", {here: ours.notes, there: theirs.notes})
    if not ours.notes.keys() & theirs.notes.keys():
        return 0
    if len(fits := ours.rows.merge(theirs.rows, on=list(CALIBRATORS.key))):
        gap = (fits["logloss_x"] - fits["logloss_y"]).abs().max()
        print(f"\nCalibrators: in {len(fits):,} fits the test logloss differs by up to {gap:.2g}.")
    return len(fits)
