"""What `plot` writes: each figure in its experiment's folder, and the tables of image runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.pairs import is_by_seed
from rtc_bench.analysis.question import USUAL_QUESTION, Question
from rtc_bench.errors import unknown
from rtc_bench.files import atomic_write, safe_name
from rtc_bench.report.figures import files, style
from rtc_bench.report.figures.calibrator_timings import calibrator_figures
from rtc_bench.report.figures.captions import source_note
from rtc_bench.report.figures.experiment import CurveChoice, experiment_figures
from rtc_bench.report.figures.studies import study_figures
from rtc_bench.report.figures.theory import theory_figures
from rtc_bench.report.tables import vision
from rtc_bench.store.results import Results
from rtc_bench.store.tables import CALIBRATORS


@dataclass(frozen=True)
class Output:
    folder: Path
    formats: Sequence[str] = ("png", "pdf")
    width: float = style.WIDTH
    captions: bool = True
    # Patterns of NAME or FOLDER/NAME. With none, everything is written.
    only: Sequence[str] = ()


def write_all(
    results: Results, curves: CurveChoice, output: Output, question: Question = USUAL_QUESTION
) -> Iterator[Path]:
    """Yields each file. Raises at the end if a pattern of `only` matched nothing."""
    seen: dict[str, None] = {}
    unused = dict.fromkeys(output.only)

    def is_wanted(folder: str, name: str) -> bool:
        seen[name] = None
        hits = [
            p for p in output.only if fnmatchcase(name, p) or fnmatchcase(f"{folder}/{name}", p)
        ]
        for pattern in hits:
            unused.pop(pattern, None)
        return bool(hits) or not output.only

    scored = [Evidence.of(one, question).labelled() for one in results if len(one.scores)]
    with style.paper_style(output.width):
        for folder, figures in _folders(results, scored, curves):
            for name, draw in (named for named in figures if is_wanted(folder, named[0])):
                shown = draw() if output.captions else style.without_texts(draw())
                yield from files.save(shown, output.folder / folder, name, output.formats)
    for evidence in (one for one in scored if is_by_seed(one.scores)):
        for model in sorted(set(evidence.scores["model"])):
            if is_wanted(evidence.name, name := f"table-{safe_name(model)}"):
                yield from _write_table(evidence, model, output.folder / evidence.name, name)
    for pattern in unused:
        raise unknown("figure", pattern, seen)


def _folders(
    results: Results, scored: Sequence[Evidence], curves: CurveChoice
) -> Iterator[tuple[str, style.Named]]:
    for evidence in scored:
        yield evidence.name, chain(experiment_figures(evidence, curves), study_figures(evidence))
    stored = results.table(CALIBRATORS)
    for preset, notes in stored.notes.items():
        figures = calibrator_figures(preset, stored.rows_of(preset), notes["planned"])
        yield safe_name(f"calibrators-{preset}"), figures
    yield "theory", theory_figures(results)


def _write_table(evidence: Evidence, model: str, folder: Path, name: str) -> Iterator[Path]:
    scores = evidence.scores[evidence.scores["model"] == model]
    table = vision.score_table(scores, evidence.notes["protocol"])
    caption = f"{vision.table_note(table)} {source_note(evidence, scores)}"
    for kind, render in (("md", vision.to_markdown), ("tex", vision.to_latex)):
        with atomic_write(path := folder / f"{name}.{kind}") as file:
            file.write(render(table, caption).encode())
        yield path
