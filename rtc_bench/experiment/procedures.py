"""What runs record. A procedure is a criterion, how many checkpoints it keeps, and a calibrator."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.errors import unknown
from rtc_bench.experiment.suites import Suite
from rtc_bench.plugins.adapters import keep_of
from rtc_bench.plugins.contracts import check_calibrator, check_criterion
from rtc_bench.plugins.finding import find_plugins
from rtc_bench.plugins.plugin import Plugin
from rtc_bench.store.keys import procedure_key, split_version, versioned
from rtc_bench.store.notes import ExperimentNotes
from rtc_bench.store.tables import SIZES

PRIOR_CRITERION = "ts-refinement-prior"
AUTO_CRITERION = "auto-refinement"
PROCEDURES_STUDY = "procedures"
# By the name that --study takes.
STUDY_NAMES = {"validation-size": SIZES.name, PROCEDURES_STUDY: None}


class RecordedProcedure(NamedTuple):
    """What a run scores. In the tables it is named by `choice` and `calibrator`."""

    # Both by their names in a run's record.
    criterion: str
    calibrator: str
    # With more than one, the mean of the best checkpoints' logits is calibrated, or else the
    # logits of the mean of their weights.
    keep: int = 1
    of_weights: bool = False

    @property
    def choice(self) -> str:
        """The name of its rows in the tables' `criterion` column."""
        is_plugin = split_version(self.criterion)[1]  # Its `keep` is part of its version.
        top = f"-top{self.keep}" if self.keep > 1 and not is_plugin else ""
        return f"{self.criterion}{top}{'-weights' if self.of_weights else ''}"


def _crossed(criteria: Iterable[str], calibrators: Iterable[str]) -> list[RecordedProcedure]:
    return [RecordedProcedure(*pair) for pair in product(criteria, calibrators)]


# Beyond the paper. Random configurations record these, and default ones the next two lists too.
_FURTHER_PROCEDURES = [
    *_crossed([PRIOR_CRITERION], ["none", "ts", "ts-prior"]),
    RecordedProcedure(AUTO_CRITERION, "auto"),  # What `Stopper` does by default.
    RecordedProcedure("logloss", "auto"),  # Its control.
]
AVERAGED_PROCEDURES = [
    RecordedProcedure(PRIOR_CRITERION, "ts-prior", keep=10),  # Refine, average, calibrate.
    RecordedProcedure("logloss", "ts", keep=10),  # Its control.
    RecordedProcedure(PRIOR_CRITERION, "ts-prior", keep=10, of_weights=True),
]
_RICHER_CALIBRATORS = _crossed(["logloss", "ts-refinement"], ["affine", "svs", "sms"])


@dataclass(frozen=True)
class Recording:
    """The procedures and studies of a run, with the plug-ins by their names in its record."""

    criteria: dict[str, Plugin]
    calibrators: dict[str, Plugin]
    procedures: tuple[RecordedProcedure, ...]
    # What a stored run must have to count as done: the procedures study only if it is named.
    required: tuple[str, ...] = ()
    studies: tuple[str, ...] = ()
    curve: bool = False

    @property
    def names(self) -> set[str]:
        """All its criteria, procedures and studies, named as in `required`."""
        pairs = (procedure_key(one.choice, one.calibrator) for one in self.procedures)
        return {*(one.choice for one in self.procedures), *pairs, *self.studies}


def with_calibrators(
    criteria: Mapping[str, Plugin], calibrators: Collection[str]
) -> list[RecordedProcedure]:
    """Each criterion, keeping as many steps as it asks for, with each calibrator."""
    keeps = {name: keep_of(plugin) for name, plugin in criteria.items()}
    return [one._replace(keep=keeps[one.criterion]) for one in _crossed(criteria, calibrators)]


def stored_name(plugin: Plugin) -> str:
    return versioned(plugin.name, plugin.version)


def version_notes(plugins: Sequence[Plugin]) -> ExperimentNotes:
    own = [plugin for plugin in plugins if plugin.version]
    return ExperimentNotes(
        versions={plugin.name: str(plugin.version) for plugin in own},
        code={stored_name(plugin): plugin.code for plugin in own},
    )


def find_criteria(given: Sequence[Any], suite: Suite, folders: Sequence[Path]) -> list[Plugin]:
    return find_plugins("criterion", given, {**CRITERIA, **suite.criteria}, folders)


def find_calibrators(given: Sequence[Any], suite: Suite, folders: Sequence[Path]) -> list[Plugin]:
    return find_plugins("calibrator", given, built_in() | suite.calibrators, folders)


def try_plugins(
    criteria: Sequence[Plugin],
    calibrators: Sequence[Plugin],
    n_classes: int,
    weighted: bool = False,
) -> None:
    """Raise now, rather than in every run, if one fails on logits of that many classes."""
    for plugin in criteria:
        if plugin.version:
            check_criterion(plugin.copy(), n_classes, plugin.name, weighted)
    for plugin in calibrators:
        if isinstance(plugin.target, type) or plugin.version:
            check_calibrator(plugin.copy(), n_classes, plugin.name, weighted)


def recording_for(
    suite: Suite,
    criteria: Sequence[Plugin] = (),
    calibrators: Sequence[Plugin] = (),
    studies: Collection[str] | None = None,
    *,
    search: bool = False,
) -> Recording:
    """The suite's criteria and calibrators and the user's, all crossed, and then the studies'."""
    is_demanded = PROCEDURES_STUDY in (studies or ())
    studies = STUDY_NAMES if studies is None else studies
    for name in set(studies) - {*STUDY_NAMES, "none"}:
        raise unknown("study", name, [*STUDY_NAMES, "none"])
    own = [name for name in suite.criteria if not (search and name in suite.default_only)]
    criterion_by_name = _by_stored_name([*find_criteria(own, suite, ()), *criteria])
    own_calibrators = find_calibrators(list(suite.calibrators), suite, ())
    calibrator_by_name = _by_stored_name([*own_calibrators, *calibrators])
    procedures = with_calibrators(criterion_by_name, calibrator_by_name)
    tables = () if search else tuple(t for name, t in STUDY_NAMES.items() if t and name in studies)
    pairs = [procedure_key(*p[:2]) for p in procedures if p.calibrator not in suite.calibrators]
    required = (*criterion_by_name, *pairs, *tables)

    if PROCEDURES_STUDY in studies:
        further = [PRIOR_CRITERION, AUTO_CRITERION]
        procedures += _FURTHER_PROCEDURES
        if not search:
            procedures += AVERAGED_PROCEDURES + _RICHER_CALIBRATORS
        procedures += _crossed(further, calibrator_by_name)
        if is_demanded:
            required += (PRIOR_CRITERION if search else AVERAGED_PROCEDURES[0].choice,)
        criterion_by_name |= _by_stored_name(find_criteria(further, suite, ()))
        lacking = [p.calibrator for p in procedures if p.calibrator not in calibrator_by_name]
        calibrator_by_name |= _by_stored_name(find_calibrators(lacking, suite, ()))
    unique = tuple(dict.fromkeys(procedures))
    return Recording(criterion_by_name, calibrator_by_name, unique, required, tables, not search)


def _by_stored_name(plugins: Sequence[Plugin]) -> dict[str, Plugin]:
    return {stored_name(plugin): plugin for plugin in plugins}
