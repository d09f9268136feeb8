"""`rtc-bench plot`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from rtc_bench.cli.console import name_damaged, say
from rtc_bench.cli.options import DEFAULT_FIGURES, DEFAULT_RESULTS, Debug, ResultsFolder
from rtc_bench.errors import InputError, unknown
from rtc_bench.experiment.store import Store

_PUBLISHED = Path("results/published")


def plot(
    results: ResultsFolder = DEFAULT_RESULTS,
    figures: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write, in a folder for each experiment.")
    ] = DEFAULT_FIGURES,
    experiment: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Draw only this one. Repeatable.")
    ] = None,
    dataset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Whose training curve to draw, if not the largest. Repeatable."
        ),
    ] = None,
    split: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="The training curve's split, if not the first."),
    ] = None,
    debug: Debug = False,
) -> None:
    """Draw stored results as PNG and PDF, and print the files' paths."""
    from rtc_bench.report.calibrator_figures import has_calibrators, write_calibrator_figures
    from rtc_bench.report.theory_figures import has_theory, write_theory_figures

    written = [_experiment_figures(results, figures, experiment or [], dataset or [], split)]
    if not experiment and has_calibrators(results):
        written.append(write_calibrator_figures(results, figures))
    if not experiment and has_theory(results):
        written.append(write_theory_figures(results, figures))
    n_files = 0
    for path in chain(*written):
        n_files += 1
        print(path, flush=True)
    if not n_files:
        raise _no_results(results)


def _experiment_figures(
    results: Path, figures: Path, names: list[str], datasets: list[str], split: int | None
) -> Iterator[Path]:
    from rtc_bench.experiment.collect import current_results
    from rtc_bench.experiment.tables import SCORES
    from rtc_bench.report.captions import missing_note
    from rtc_bench.report.figures import CurveChoice, write_figures

    store = Store(results)
    if not ((results / SCORES).exists() or store.manifests()):
        return
    stored = current_results(store)
    name_damaged(store, "`rtc-bench run` will make it again")
    stored = stored.only(names) if names else stored
    for kind, asked in (("dataset", datasets), ("split", [] if split is None else [str(split)])):
        known = list(map(str, stored.scores[kind].unique())) if len(stored.scores) else []
        for value in asked:
            if value not in known:
                raise unknown(kind, value, known)
    for name, one in zip(stored.about, stored, strict=True):
        if missing := missing_note(one):
            say(f"{name}: {missing} `rtc-bench status` has the details.")
        if not one.scores.empty:
            yield from write_figures(one, figures, CurveChoice(datasets, split))


def _no_results(folder: Path) -> InputError:
    published = f", or draw the published ones with `--results {_PUBLISHED}`"
    return InputError(
        f"There are no results in {folder}. Make some with `rtc-bench run --suite tabular`"
        f"{published if _PUBLISHED.exists() else ''}."
    )
