"""`rtc-bench run`."""

from typing import Annotated, Any

import typer

from rtc_bench.cli import options


def _name(help: str) -> Any:
    return typer.Option(metavar="NAME", help=help, show_default=False)


def _count(help: str, least: int = 1) -> Any:
    return typer.Option(metavar="N", min=least, help=help, show_default=False)


def run(
    suite: options.Suite,
    preset: options.Preset = None,
    dataset: options.Datasets = None,
    collection: options.Collections = None,
    data: options.Paths = None,
    target: options.Target = None,
    drop: options.Drop = None,
    categorical: options.Categorical = None,
    numerical: options.Numerical = None,
    experiment: Annotated[
        str | None, _name("A name for this plan. By default: suite, preset and data.")
    ] = None,
    model: Annotated[
        list[str] | None, _name("A model to use in place of the preset's. Repeatable.")
    ] = None,
    splits: Annotated[int | None, _count("Splits of each dataset.")] = None,
    configs: Annotated[
        int | None, _count("Random configurations to tune over, besides the default one.", 0)
    ] = None,
    steps: Annotated[int | None, _count("Epochs or boosting rounds.")] = None,
    max_rows: Annotated[int | None, _count("Subsample larger datasets to this many rows.")] = None,
    jobs: Annotated[
        int | None, _count("Runs at a time. By default: as cores and memory allow.")
    ] = None,
    device: Annotated[
        str, _name("Where networks train: auto (the default), cpu or cuda.")
    ] = "auto",
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    debug: options.Debug = False,
) -> None:
    """Train what an experiment still lacks, and say whether TS-refinement helped."""
    from rtc_bench.cli.sweep import sweep
    from rtc_bench.experiment.request import Request
    from rtc_bench.experiment.selection import DataFlags

    columns = options.column_choices(target, drop, categorical, numerical)
    request = Request(
        DataFlags(suite, preset, dataset or (), collection or (), data or (), columns),
        experiment=experiment,
        models=model or (),
        splits=splits,
        configs=configs,
        steps=steps,
        max_rows=max_rows,
    )
    raise typer.Exit(sweep(request, results, jobs, device))
