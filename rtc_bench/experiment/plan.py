"""An experiment's runs, set against those that the results folder already has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from rtc_bench.data.catalog_file import BELOW_FILTER
from rtc_bench.data.dataset import Source
from rtc_bench.experiment.definition import Experiment
from rtc_bench.experiment.inspections import InspectedData, inspect_usable
from rtc_bench.experiment.procedures import version_notes
from rtc_bench.experiment.runs import Run, model_version, runs_on
from rtc_bench.plugins.plugin import labels_of
from rtc_bench.store.finished import FinishedRun, copied_rows, finished_searches
from rtc_bench.store.folder import Say, Store, lock
from rtc_bench.store.keys import PlannedRun, split_version
from rtc_bench.store.notes import ExperimentNotes
from rtc_bench.store.plans import StoredPlan, all_plans, enter_plan
from rtc_bench.store.tables import PLANNED_COLUMNS, SIZES, StoredTable
from rtc_bench.store.trajectory import Trajectory
from rtc_bench.wording import counted

Finished = Mapping[str, Sequence[FinishedRun]]


@dataclass(frozen=True)
class Plan:
    """The runs that a command asks for, whatever is stored."""

    experiment: Experiment
    runs: list[Run]
    # Sources that are not downloaded, and whose runs are therefore not planned.
    unavailable: list[Source]

    @classmethod
    def of(cls, experiment: Experiment, say: Say, *, dry: bool = False) -> "Plan":
        unavailable = [source for source in experiment.sources if not source.is_local()]
        ready = [source for source in experiment.sources if source not in unavailable]
        found = inspect_usable(ready, experiment.max_rows, say, remember=not dry)
        return cls(
            experiment, [r for data in found for r in runs_on(experiment, data)], unavailable
        )

    @property
    def unlabelled(self) -> list[Source]:
        """The unavailable tables that will be left out, once their download shows no label."""
        return [source for source in self.unavailable if getattr(source, "unlabelled", False)]

    def runs_after_download(self) -> list[Run]:
        """The runs on the unavailable datasets, estimated from the catalog's shapes."""
        runs: list[Run] = []
        max_rows = self.experiment.max_rows
        for source in self.unavailable:
            if (shape := source.expected_shape()) and source not in self.unlabelled:
                shape = replace(shape, n_rows=min(shape.n_rows, max_rows or shape.n_rows))
                data = InspectedData(source, max_rows, source.name, shape)
                runs += runs_on(self.experiment, data)
        return runs

    @cached_property
    def to_store(self) -> StoredPlan:
        """The plan as a results folder keeps it, which can be read without models or data."""
        one = self.experiment
        data = {run.data.source.name: run.data for run in self.runs}
        families = {source.name: getattr(source, "family", None) for source in one.sources}
        small = [s.name for s in one.sources if BELOW_FILTER in getattr(s, "collections", ())]
        notes = ExperimentNotes(
            name=one.name,
            suite=one.suite.name,
            preset=one.preset,
            changes=one.config.caption(),
            protocol=one.protocol,
            data={name: found.fingerprint for name, found in data.items()},
            models={model.name: model_version(model) for model in one.models},
            searches=[one.n_configs] if one.n_configs else [],
            unavailable=[source.name for source in self.unavailable],
            planned=len(self.runs),
            required=list(one.default_recording.required),
            warnings={name: list(found.warnings) for name, found in data.items() if found.warnings},
            labels=labels_of(model=one.models, criterion=one.criteria, calibration=one.calibrators),
            provenance=[],
            families={name: family for name, family in families.items() if family},
            below_filter=small,
        )
        notes |= version_notes([*one.criteria, *one.calibrators])
        runs = pd.DataFrame([run.planned for run in self.runs], columns=PLANNED_COLUMNS)
        return StoredPlan(notes, runs)


@dataclass(frozen=True)
class Work:
    """What a results folder lacks of a plan."""

    plan: Plan
    # The experiment's name there. If it is not the plan's, `difference` says what stood in the way.
    name: str
    difference: str
    # The runs to train, and how many of them were finished, by what they lack.
    missing: list[Run]
    repeated: Counter[str]
    # Runs that another experiment has finished, each with the planned run that it stands in for.
    copies: list[tuple[FinishedRun, PlannedRun]]

    @classmethod
    def of(cls, plan: Plan, store: Store, finished: Finished) -> "Work":
        plans = all_plans(store)
        name, difference = enter_plan(plans, plan.experiment.name, plan.to_store)
        winners = finished_searches(store, name) if (plans[name].runs["run"] == "").any() else {}
        missing, repeated, copies = [], Counter[str](), []
        for run in plan.runs:
            planned, trainings = run.planned, finished.get(run.key, ())
            usable = [one for one in trainings if not _lacks(run, one, store)]
            if any(one.experiment == name and one.planned == planned for one in usable):
                continue
            if usable:
                copies.append((usable[0], planned))
                continue
            lacks = min((_lacks(run, one, store) for one in trainings), key=len, default=[])
            if run.config_number and not lacks and (sizes := winners.get(planned[:3])):
                has_winners = sizes.get(plan.experiment.n_configs, set()) >= {
                    *run.recording.required
                }
                if has_winners and not run.keep_logits:
                    continue
                if run.config_number <= max(sizes):
                    lacks = ["scores of their own, as only their search's winners are stored"]
            missing.append(run)
            if lacks:
                repeated[", ".join(lacks)] += 1
        return cls(plan, name, difference, missing, repeated, copies)

    @property
    def experiment_columns(self) -> dict[str, str]:
        """The values that name its experiment in each of its rows."""
        one = self.plan.experiment
        return {"experiment": self.name, "suite": one.suite.name, "preset": one.preset}

    def reasons(self) -> Iterator[str]:
        """Why it is not the experiment that was named, and why finished runs are trained again."""
        if self.difference:
            yield (
                f"The stored experiment {self.plan.experiment.name} has {self.difference}. "
                f"It stays as it is, and this one is {self.name}."
            )
        for lacks, count in self.repeated.items():
            yield f"To be trained again: {counted(count, 'finished run')} without {lacks}."


def save_plan(work: Work, store: Store, finished: Finished) -> Work:
    """Add the plan to the folder, with the rows that other experiments have for it."""
    with lock(store.folder):
        plan = work.plan
        if enter_plan(all_plans(store), plan.experiment.name, plan.to_store)[0] != work.name:
            work = Work.of(plan, store, finished)  # Another command has just taken the name.
        store.add([*plan.to_store.tables(work.name), *_copied_tables(work, store)])
    return work


def _copied_tables(work: Work, store: Store) -> Iterator[StoredTable]:
    experiment, by_kind = work.plan.experiment, defaultdict(list)
    for run, planned in work.copies:
        by_kind[bool(planned.config_number)].append((run, planned))
    for is_random, copies in by_kind.items():
        recording = experiment.search_recording if is_random else experiment.default_recording
        yield from copied_rows(store, work.experiment_columns, copies, recording.names)


def _lacks(run: Run, finished: FinishedRun, store: Store) -> list[str]:
    """What the run asks for that this training does not have, in words."""
    if not finished.recorded:
        return ["stored scores"]
    absent = [name for name in run.recording.required if name not in finished.recorded]
    lacks = dict.fromkeys(_in_words(name, absent) for name in absent)
    if run.keep_logits:
        n_stored = Trajectory(store.logits_folder(finished.training_id)).n_stored()
        return [*lacks, "kept logits"] if n_stored < run.n_steps else list(lacks)
    return list(lacks)


def _in_words(required: str, absent: Sequence[str]) -> str:
    if required == SIZES.name:
        return "the study validation-size"
    criterion, _, calibrator = required.partition(" + ")
    name, version = split_version(criterion if criterion in absent else calibrator)
    kind = "criterion" if criterion in absent else "calibrator"
    cause = " as it is now (an edit changes its version, as does an upgrade from 0.2)"
    return f"the {kind} {name}{cause if version else ''}"
