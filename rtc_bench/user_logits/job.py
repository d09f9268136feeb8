"""One call of `calibrate`: read the logits, fit or load a calibrator, and write the files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rtc_bench.calibration.calibrators import built_in
from rtc_bench.calibration.predictions import Predictions
from rtc_bench.errors import InputError, unknown
from rtc_bench.user_logits import assessment, saved
from rtc_bench.user_logits.export import write_probabilities
from rtc_bench.user_logits.file import LogitsOptions, read_logits


@dataclass(frozen=True)
class Outcome:
    layout: saved.Layout
    calibrator: str
    steps: assessment.Steps | None
    cross_validated: dict[str, assessment.Scores]
    # None without labels.
    assessment: assessment.Assessment | None


@dataclass(frozen=True)
class Job:
    path: Path
    options: LogitsOptions
    calibrators: Sequence[str] = ()
    load: Path | None = None
    save: Path | None = None
    output: Path | None = None
    diagram: Path | None = None

    def run(self, say: Callable[[str], None]) -> Outcome:
        self._check()
        calibrator, layout = saved.load(self.load) if self.load else (None, None)
        file = read_logits(self.path, self.options, layout)
        for note in file.grid.notes:
            say(note)
        is_papers = list(self.calibrators) == ["ts"] or (calibrator and calibrator.name == "ts")
        criterion = "ts-refinement" if is_papers else "auto-refinement"
        steps = assessment.judge_steps(file, criterion) if self.options.step else None
        step, compared, fit = steps.chosen if steps else None, {}, None
        val = Predictions(*file.labelled(step)) if self.options.table.target else None
        if calibrator is None:
            assert val is not None  # Without --load, reading has demanded a target.
            names = self._names(len(file.layout.classes), say)
            compared = assessment.cross_validate(val, names) if len(names) > 1 else {}
            best = min(compared, key=lambda name: compared[name]["logloss"], default=names[0])
            calibrator = built_in()[best]().fit_predictions(val)
        elif calibrator.n_classes != len(file.layout.classes):
            raise InputError(
                f"{self.load} is for {calibrator.n_classes} classes, but {self.path} has "
                f"{len(file.layout.classes)}. --drop leaves a column out."
            )
        if val:
            fit = assessment.assess(val, calibrator)
            if fit.at_bound and fit.beta > 1:
                say("The temperature's beta is at its upper bound, as no row is misclassified.")
            elif fit.at_bound:
                say("The temperature's beta is at its lower bound: no temperature beats chance.")
        if self.diagram and val and fit:
            from rtc_bench.user_logits.diagram import write_diagram

            title = self.path.name + ("" if step is None else f" at step {step}")
            write_diagram(
                self.diagram, val, calibrator, fit, file.layout.classes, title, bool(self.load)
            )
            say(f"The reliability diagram is in {self.diagram}.")
        if self.output:
            write_probabilities(self.output, file, step, calibrator)
            say(f"Calibrated probabilities are in {self.output}.")
        if self.save:
            saved.save(self.save, calibrator, file.layout)
            say(f"The calibrator is in {self.save}.")
        return Outcome(file.layout, calibrator.name, steps, compared, fit)

    def _names(self, n_classes: int, say: Callable[[str], None]) -> list[str]:
        if "all" not in self.calibrators:
            return list(dict.fromkeys(self.calibrators)) or ["auto"]
        limits = {name: kind.max_classes or n_classes for name, kind in built_in().items()}
        if unfit := [name for name, limit in limits.items() if limit < n_classes]:
            say(f"Left out {', '.join(unfit)}: {n_classes:,} classes are too many.")
        return [name for name in limits if name not in unfit]

    def _check(self) -> None:
        for name in set(self.calibrators) - {"all", *built_in()}:
            raise unknown("calibrator", name, [*built_in(), "all"])
        if self.load and (self.calibrators or self.save):
            raise InputError("--load fits nothing, so it goes without --calibrator and --save.")
        needs_labels = self.diagram or self.options.step or self.options.weight or not self.output
        if self.load and needs_labels and not self.options.table.target:
            raise InputError("Without --target, --load can only write --output. Add one of them.")
        for flag, path, kinds in (
            ("--output", self.output, (".csv", ".tsv", ".parquet")),
            ("--diagram", self.diagram, (".png", ".pdf", ".svg")),
            ("--save", self.save, (".json",)),
        ):
            if path and (path.is_dir() or path.suffix.lower() not in kinds):
                raise InputError(f"{flag} {path} must be a file that ends in {', '.join(kinds)}.")
            if path and path.exists() and self.path.exists() and path.samefile(self.path):
                raise InputError(f"{flag} {path} would overwrite the logits. Choose another name.")
