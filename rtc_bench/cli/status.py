"""`rtc-bench status`."""

import json
from collections import defaultdict
from typing import Any

from rtc_bench.cli import options
from rtc_bench.cli.console import print_table, say

_MAX_RUNS_PER_CAUSE = 5


def status(
    results: options.ResultsFolder = options.DEFAULT_RESULTS,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Count the done, failed and pending runs, and give the causes of the failures."""
    from rtc_bench.store.opening import open_to_read
    from rtc_bench.store.plans import status_report

    report = status_report(open_to_read(results, say))
    if not report["experiments"]:
        say(f"There are no runs in {results}. Start some with `rtc-bench run --suite tabular`.")
    if as_json:
        print(json.dumps(report, indent=2))
    elif report["experiments"]:
        _print(report)


def _print(report: dict[str, Any]) -> None:
    from rtc_bench.store.plans import STATES

    experiments = report["experiments"]
    print_table(
        ["Experiment", *map(str.title, STATES)],
        [[name, *(f"{one[state]:,}" for state in STATES)] for name, one in experiments.items()],
    )
    for name, one in experiments.items():
        if one["not_downloaded"]:
            print(f"\n{name} lacks downloads, so these are not counted above:")
            print(f"  {', '.join(one['not_downloaded'])}")
    by_cause = defaultdict(list)
    for failure in report["failures"]:
        by_cause[failure["cause"]].append(f"{failure['experiment']}: {failure['run']}")
    for cause, runs in by_cause.items():
        print(f"\nFailed: {cause}", *runs[:_MAX_RUNS_PER_CAUSE], sep="\n  ")
        if len(runs) > _MAX_RUNS_PER_CAUSE:
            print(f"  and {len(runs) - _MAX_RUNS_PER_CAUSE:,} more, which --json lists")
