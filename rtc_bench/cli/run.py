"""`rtc-bench run`."""

import math
from typing import Annotated, Any

import typer

from rtc_bench.cli import options

_WHAT, _WHERE = "What to train", "Where to train"


def _option(panel: str, metavar: str | None, help: str, *flags: str, **limits: Any) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, rich_help_panel=panel, **limits)


def _count(help: str, least: int = 1) -> Any:
    return _option(_WHAT, "N", help, min=least)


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
    model: Annotated[list[str] | None, _option(_WHAT, "NAME", "A model. Repeatable.")] = None,
    splits: Annotated[int | None, _count("Splits of each dataset; seeds, for vision.")] = None,
    configs: Annotated[int | None, _count("Random configurations to tune over.", 0)] = None,
    steps: Annotated[int | None, _count("Epochs or boosting rounds.")] = None,
    max_rows: Annotated[int | None, _count("Subsample larger datasets to this size.")] = None,
    recipe: Annotated[
        str | None, _option(_WHAT, "NAME", "Vision: step, or cosine for the run of Figure 1.")
    ] = None,
    precision: Annotated[
        str | None,
        _option(_WHAT, "NAME", "Vision: float32 as in the paper, or bfloat16 (default on a GPU)."),
    ] = None,
    keep_logits: Annotated[
        bool, _option(_WHAT, None, "Store every step's logits, for `replay`.", "--keep-logits")
    ] = False,
    retry_failed: Annotated[
        bool, _option(_WHAT, None, "Train the failed runs only.", "--retry-failed")
    ] = False,
    jobs: Annotated[
        int | None,
        _option(_WHERE, "N", "Runs at a time. Default: as cores and memory allow.", min=1),
    ] = None,
    device: Annotated[str, _option(_WHERE, "NAME", "For networks: auto, cpu or cuda.")] = "auto",
    scheduler: Annotated[
        str | None, _option(_WHERE, "ADDRESS", "Train on this Dask scheduler's workers.")
    ] = None,
    time_limit: Annotated[
        float | None, _option(_WHERE, "SECONDS", "Fail a run that takes longer.", min=0)
    ] = None,
    checkpoint_every: Annotated[
        float, _option(_WHERE, "SECONDS", "How often a run saves its state.", min=0)
    ] = 60,
    experiment: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A name for this plan. Default: suite, preset and data."),
    ] = None,
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list the work, with its time and disk space.")
    ] = False,
    debug: options.Debug = False,
) -> None:
    """Train what an experiment still lacks, and say whether TS-refinement helped."""
    from rtc_bench.cli import sweep
    from rtc_bench.experiment.request import Request
    from rtc_bench.experiment.selection import DataFlags
    from rtc_bench.experiment.train import Conditions

    columns = options.column_choices(target, drop, categorical, numerical)
    request = Request(
        DataFlags(suite, preset, dataset or (), collection or (), data or (), columns),
        experiment=experiment,
        models=model or (),
        splits=splits,
        configs=configs,
        steps=steps,
        max_rows=max_rows,
        recipe=recipe,
        precision=precision,
        keep_logits=keep_logits,
    )
    hardware = sweep.Hardware(jobs, device, scheduler)
    conditions = Conditions(
        results, checkpoint_every, math.inf if time_limit is None else time_limit
    )
    if dry_run:
        sweep.dry_run(request, hardware, conditions, retry_failed)
    else:
        raise typer.Exit(sweep.sweep(request, hardware, conditions, retry_failed))
