"""Choosing among stored rows: a search's winners, and one of two trainings of a run."""

from collections.abc import Collection, Sequence

import pandas as pd

from rtc_bench.store.keys import content_key, recorded_names
from rtc_bench.store.tables import CASE, CRITERION, PROCEDURE, SIZES, matching


def winners(candidates: pd.DataFrame, n_configs: int) -> pd.DataFrame:
    """The tuned scores of one experiment: each criterion's best of configurations 1 to N.

    A criterion picks by its own value, and ties go to the first. It picks only once it has seen
    them all: the best of an unfinished search would pass for the best of the whole.
    """
    rows, search = candidates[candidates["config"] <= n_configs], [*CASE, *CRITERION]
    choices = rows.drop_duplicates([*search, "config"])
    choices = choices[choices.groupby(search)["config"].transform("size") == n_configs]
    best = choices.sort_values(["val", "config"], kind="stable").drop_duplicates(search)
    won = rows[matching(rows, best, [*search, "config"])]
    if won.empty:
        return won
    members = rows.drop_duplicates([*CASE, "config"]).groupby(CASE)["training"]
    names = members.agg(lambda trainings: content_key(sorted(trainings)))
    return won.assign(
        setting="tuned", n_configs=n_configs, training=won[CASE].join(names, CASE)["training"]
    )


def one_training(
    scores: pd.DataFrame, by: list[str], required: Sequence[str], studied: Collection[str] = ()
) -> pd.DataFrame:
    """For each group of rows, those of the training that has what was asked for most recently.

    Of equals it is the first that was stored. `studied` are the ids of those that have the study of
    validation sizes.
    """

    def merit(group: tuple[str, pd.DataFrame]) -> list[bool]:
        training_id, rows = group
        names = set(recorded_names(rows[PROCEDURE].itertuples(index=False, name=None)))
        if training_id in studied:
            names.add(SIZES.name)
        return [name in names for name in reversed(required)]

    if scores.empty:
        return scores
    trainings = scores.drop_duplicates([*by, "training"])
    contested = scores[matching(scores, trainings[trainings.duplicated(by)], by)]
    passed_over = []
    for _, rows in contested.groupby(by):
        chosen, _ = max(rows.groupby("training", sort=False), key=merit)
        passed_over += list(rows.index[rows["training"] != chosen])
    return scores.drop(passed_over)
