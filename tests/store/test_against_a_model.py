"""Random commands, some of them killed, against a plain model of what a folder should hold."""

import random
import re
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path

import pandas as pd
import pytest
from sweeps import TREES, Killed, kill_at, stored_trainings

import rtc_bench

pytestmark = pytest.mark.usefixtures("no_verdict")

RULES = "def low(z, y):\n    return z.std()\n\n\ndef high(z, y):\n    return -z.std()\n"


@dataclass
class Experiment:
    asked: str
    steps: int
    sizes: set = field(default_factory=set)
    # The criteria of each (split, configuration).
    runs: dict = field(default_factory=dict)


@dataclass
class Folder:
    experiments: dict = field(default_factory=dict)
    # Each is (steps, split, configuration).
    logits: set = field(default_factory=set)

    def place(self, name, asked, steps):
        for one in [self.experiments.get(name), *self.experiments.values()]:
            if one and (one.asked, one.steps) == (asked, steps):
                return one
        free = next(n for n in (name, f"{asked}-2", f"{asked}-3") if n not in self.experiments)
        return self.experiments.setdefault(free, Experiment(asked, steps))

    def run(self, name, steps, splits, configs, rules, keep):
        """Returns how many runs are trained, and how many of those had been finished."""
        own, n_trained, n_again = self.place(name, name, steps), 0, 0
        own.sizes |= {configs} - {0}
        alike = [one for one in self.experiments.values() if one.steps == steps]
        for run in product(range(splits), range(configs + 1)):
            stored = [one.runs[run] for one in alike if run in one.runs]
            has_logits = not keep or (steps, *run) in self.logits
            if not (has_logits and any(rules <= criteria for criteria in stored)):
                n_trained, n_again = n_trained + 1, n_again + bool(stored)
            own.runs.setdefault(run, {"logloss"}).update(rules)
            if keep:
                self.logits.add((steps, *run))
        return n_trained, n_again

    def replay(self, rule):
        for one in self.experiments.values():
            for run, criteria in one.runs.items():
                if (one.steps, *run) in self.logits:
                    criteria.add(rule)

    def merge(self, other):
        for name, theirs in sorted(other.experiments.items()):
            own = self.place(name, theirs.asked, theirs.steps)
            own.sizes |= theirs.sizes
            for run, criteria in theirs.runs.items():
                own.runs.setdefault(run, set()).update(criteria)
        self.logits |= other.logits

    def scores(self):
        """Each is (experiment, steps, split, size of the search or 0, criterion)."""
        for name, one in self.experiments.items():
            for split, size in product({split for split, _ in one.runs}, {0, *one.sizes}):
                members = [one.runs.get((split, c), set()) for c in range(1, size + 1) or [0]]
                for criterion in set.intersection(*members):
                    yield name, one.steps, split, size, criterion


def cells(folder):
    """Every value of every table, by its row's text and whole numbers, as plain pandas reads it."""
    found = set()
    for path in Path(folder).glob("*.parquet"):
        table = pd.read_parquet(path)
        labels = sorted(table.select_dtypes(exclude="float"))
        for row in table.to_dict("records"):
            where = path.name, *(row[label] for label in labels)
            found |= {(where, column, value) for column, value in row.items() if value == value}
    return found


def assert_holds(folder, model, values):
    scores = pd.read_parquet(Path(folder, "scores.parquet")).query("calibration == 'ts'")
    scores = scores[scores["criterion"].isin(["logloss", "rules:low", "rules:high"])]
    keys = scores[["experiment", "n_steps", "split", "n_configs", "criterion"]]
    assert sorted(keys.itertuples(index=False, name=None)) == sorted(model.scores())
    # However a row came here, it has the numbers that it has everywhere else.
    for key, row in zip(keys.itertuples(index=False), scores.itertuples(), strict=True):
        found = row.config, row.step, row.logloss
        assert values.setdefault(key[1:], found) == found
    counts = {name: (n["done"], n["planned"]) for name, n in rtc_bench.load(folder).about.items()}
    assert counts == {name: (len(one.runs),) * 2 for name, one in model.experiments.items()}


def random_command(rng, models):
    """The folder that it changes, its arguments, and for `run` what the model expects."""
    name, other = rng.sample(sorted(models), 2)
    model, rule = models[name], rng.choice(["rules:low", "rules:high"])
    kind = rng.choice(["run", "run", "run", "replay", "merge", "export"])
    if kind == "replay" and model.logits:
        model.replay(rule)
        return name, ["replay", "--criterion", rule, "--results", name], None
    if kind in ("merge", "export") and models[other].experiments:
        model.merge(models[other])
        flags = (
            [other, "--results", name]
            if kind == "merge"
            else [name, "--update", "--results", other]
        )
        return name, [kind, *flags], None
    experiment, steps = rng.choice("ab"), rng.choice([2, 2, 3])
    splits, configs = rng.choice([1, 1, 2]), rng.choice([0, 1, 2])
    rules, keep = rng.choice([set(), {rule}]), rng.random() < 0.4
    command = [*TREES, "--study=none", f"--experiment={experiment}", f"--results={name}"]
    command += [f"--steps={steps}", f"--splits={splits}", f"--configs={configs}"]
    command += [f"--criterion={rule}" for rule in rules] + (["--keep-logits"] if keep else [])
    return name, command, model.run(experiment, steps, splits, configs, rules, keep)


def counts_in(said):
    trained = re.search(r"Training (\d+) run", said)
    again = re.findall(r"(\d+) finished run", said.partition("Training ")[0])
    return int(trained[1]) if trained else 0, sum(map(int, again))


@pytest.mark.parametrize("seed", range(3))
def test_random_commands_and_kills_only_add_rows_and_leave_what_the_model_says(cli, seed):
    Path("rules.py").write_text(RULES)
    rng, models, values = random.Random(seed), {"x": Folder(), "y": Folder()}, {}
    for _ in range(12):
        folder, command, expected = random_command(rng, models)
        before = cells(folder)
        if rng.random() < 0.5:
            try:
                with kill_at(rng.randrange(16)):
                    cli(*command)
            except Killed:
                assert cli("status", "--results", folder).exit_code == 0
            assert before <= (before := cells(folder))
            expected = None
        result = cli(*command)
        assert result.exit_code == 0, result.stderr
        assert expected in (None, counts_in(result.stderr))
        assert before <= cells(folder)
        assert_holds(folder, models[folder], values)


def test_once_a_run_is_stored_no_later_moment_of_a_kill_loses_it(cli):
    command, is_stored = [*TREES, "--splits=1", "--steps=2", "--study=none"], []
    for moment in count():
        try:
            with kill_at(moment):
                cli(*command, "--results", moment)
            break
        except Killed:
            is_stored.append(bool(stored_trainings(str(moment))))
    assert is_stored == sorted(is_stored)
    assert min(is_stored.count(False), is_stored.count(True)) > 3
