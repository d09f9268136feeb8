"""`rtc-bench plot`."""

from pathlib import Path
from typing import Annotated

import typer

from rtc_bench.cli.console import say
from rtc_bench.cli.options import DEFAULT_FIGURES, DEFAULT_RESULTS, Debug, ResultsFolder
from rtc_bench.errors import InputError, unknown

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
    from rtc_bench.experiment.tables import SCORES, read_results
    from rtc_bench.report.figures import CurveChoice, write_figures

    if not (results / SCORES).exists():
        raise _no_results(results)
    stored = read_results(results)
    stored = stored.only(experiment) if experiment else stored
    if stored.scores.empty:
        raise _no_results(results)
    for kind, asked in (("dataset", dataset or []), ("split", [] if split is None else [split])):
        known = stored.scores[kind].unique().tolist()
        for value in asked:
            if value not in known:
                raise unknown(kind, str(value), map(str, known))

    for one in stored:
        ((name, about),) = one.about.items()
        if n_missing := about["planned"] - about["done"]:
            say(
                f"{name} is unfinished: {n_missing:,} of its {about['planned']:,} runs are missing."
            )
        if not one.scores.empty:
            for path in write_figures(one, figures, CurveChoice(dataset or (), split)):
                print(path, flush=True)


def _no_results(folder: Path) -> InputError:
    published = f", or draw the published ones with `--results {_PUBLISHED}`"
    return InputError(
        f"There are no results in {folder}. Make some with `rtc-bench run --suite tabular`"
        f"{published if _PUBLISHED.exists() else ''}."
    )
